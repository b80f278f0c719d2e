"""Which settings the rows of a comparison share, and which tell them apart."""

from collections.abc import Sequence

from aicore_sim.report.result import RunRecord


def configurations(
    results: Sequence[RunRecord],
) -> tuple[dict[str, object], list[dict[str, object]]]:
    """The settings that all the runs share, and those that set each one apart."""
    versions = len({result.target for result in results}) > 1
    rows = [_settings(result, versions) for result in results]
    names = dict.fromkeys(name for row in rows for name in row)
    if versions:
        # A parameter that only some versions have is no difference in how they were run. One that
        # never ran has neither its cores nor its defaults.
        rows = [
            {name: value for name, value in row.items() if result.task_us or name != "cores"}
            for row, result in zip(rows, results, strict=True)
        ]
        values = {name: {str(row[name]) for row in rows if name in row} for name in names}
    else:
        values = {name: {str(row.get(name, "")) for row in rows} for name in names}
    varying = [name for name in names if len(values[name]) > 1]
    ran = [row for row, result in zip(rows, results, strict=True) if result.task_us] or rows
    shared = {
        name: ran[0].get(name, "")
        for name in names
        if name not in varying and (not versions or all(name in row for row in ran))
    }
    return shared, [{name: row.get(name, "") for name in varying} for row in rows]


def _settings(result: RunRecord, versions: bool) -> dict[str, object]:
    """A kernel's parameter may be named like a setting of the launch, and must not hide it."""
    own: dict[str, object] = {"target": result.target} if versions else {"kernel": result.kernel}
    own |= {"chip": result.chip, "cores": result.cores}
    return own | {f"param.{k}" if k in own else k: v for k, v in result.params.items()}


def dimensions(varying: Sequence[dict[str, object]]) -> list[list[str]]:
    """The settings that vary. Those that only ever change together are one dimension."""
    groups: dict[tuple[int, ...], list[str]] = {}
    for name in varying[0] if varying else ():
        seen: dict[str, int] = {}
        pattern = tuple(seen.setdefault(str(row[name]), len(seen)) for row in varying)
        groups.setdefault(pattern, []).append(name)
    return list(groups.values())
