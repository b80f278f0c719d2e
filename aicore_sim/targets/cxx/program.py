"""A C++ program with a `main`, which makes its own launches and calls operators."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

from aicore_sim.cxx.build.device.remarks import as_findings
from aicore_sim.cxx.build.library import Library
from aicore_sim.cxx.runtime.aclnn import Answer, Call
from aicore_sim.cxx.runtime.bridge import Host, Started
from aicore_sim.cxx.runtime.child import Send, in_child
from aicore_sim.cxx.runtime.endings import Exit, exit_finding
from aicore_sim.cxx.runtime.status import Status
from aicore_sim.report.finding import Finding
from aicore_sim.run.settings import Settings
from aicore_sim.run.stopwatch import Stopwatch
from aicore_sim.run.untimed import untimed_result
from aicore_sim.run.watchdog import Runaway
from aicore_sim.targets.arguments.parameters import guess_values
from aicore_sim.targets.cxx.aclnn.provider import Provider
from aicore_sim.targets.target import Bindings, Outcome


def run_main(
    name: str, library: Library, operators: Provider, bindings: Bindings, settings: Settings
) -> Outcome:
    params = guess_values(bindings.params)
    outcome, stopwatch = Outcome(), Stopwatch(settings)

    def work(status: Status, send: Send) -> int:
        host = Host(library, replace(settings, hosted=True), status, send)
        host.params = params
        return host.main([os.fsencode(each) for each in (name, *bindings.argv)])

    def answer(call: Call) -> Answer:
        stopwatch.begin_launch()
        reply, result = operators.answer(call)
        stopwatch.end_launch()
        outcome.results += [result] if result else []
        return reply

    def follow(messages: Iterator[Any]) -> None:
        running = None
        for message in messages:
            if isinstance(message, Started):
                stopwatch.begin_launch()
                running = message
            elif not isinstance(message, Exit):
                stopwatch.end_launch()
                outcome.results.append(message)
                running = None
            elif running:
                cut_short = replace(settings, cores=running.cores)
                outcome.results.append(
                    untimed_result(running.kernel, params, [exit_finding(message)], cut_short)
                )
            elif message.finding:
                outcome.findings.append(message.finding)
            elif message.status and (settings.values or not outcome.results):
                summary = f"main of {name} returned {message.status}"
                outcome.findings.append(Finding("crash", "error", summary))

    try:
        with stopwatch, closing(in_child(work, settings.seconds_allowed, answer)) as messages:
            follow(messages)
    except Runaway:
        outcome.findings.append(stopwatch.stop(outcome.results))
    outcome.findings[:0] = [
        *as_findings(library.remarks, settings.ignore),
        *operators.journal.findings,
    ]
    return outcome
