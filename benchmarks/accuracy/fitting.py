"""Which numbers come from the measurements, and how well they predict one that they did not see."""

import numpy as np

from aicore_sim.studies.calibrate import fit, predict, with_values
from benchmarks.accuracy.suite import ROWS

# Each with a round guess. When the only measurement that bears on a number is left out, the number
# falls back to its guess, not to the value that this very measurement gave it.
FITTED = {
    "launch.base_us": 0.5,
    "launch.per_core_us": 0.05,
    "scalar.queue_call_cycles": 20,
    "scalar.pipe_cycles": 300,
    "scalar.cold_start_ns": 500,
    "scalar.ub_load_share": 2,
    "copy.issue_cycles": 16,
    "copy.burst_cycles": 8,
    "copy.miss_gb_per_s": 100,
    "copy.misaligned_cost": 0.43,  # Huawei's guide: 70% of the bandwidth at worst
    "memory.l2_latency_ns": 100,
    "memory.hbm_latency_ns": 200,
    "memory.loaded_latency_ns": 200,
    "memory.l2_efficiency": 0.8,
    "memory.hbm_efficiency": 0.8,
    "memory.l2_write_cost": 1,
    "memory.write_back_cost": 1,
    "memory.bypass_burst_bytes": 32,
    "memory.same_address_cost": 0.15,  # Huawei's guide: 10 to 20%
}
# These were fitted together with the others, but it is the runs of public.csv that determine them.
# Each guess is the fitted value, rounded to 1 or 3 times a power of ten.
FROM_PUBLIC_KERNELS = {
    "scalar.vector_call_cycles": 10,
    "scalar.call_fetch_ns": 1,
    "scalar.operation_fetch_ns": 0.3,
    "scalar.crowded_fetch_ns": 1,
    "scalar.miss_cycles": 300,
    "scalar.busy_load_cycles": 30,
    "scalar.store_share": 0.3,
    "scalar.float_cycles": 3,
    "copy.partial_read_cycles": 10,
    "copy.partial_write_ns": 100,
    "memory.same_line_ns": 30,
}
# A pipe's own times give these, which least squares would only blur.
READ_OFF = (
    "scalar.next_line_share",
    "vector.simple.start",
    "vector.add.start",
    "vector.multiply.start",
    "vector.transcendental.start",
    "vector.deque_cycles",
    "vector.read_write_cycles",
    "cube.mmad_issue_cycles",
    "cube.mmad_latency_cycles",
    "cube.cross_core_cycles",
    "cube.burst_cycles",
    "cube.nd2nz_bytes_per_cycle",
    "cube.write_bytes_per_cycle",
    "cube.miss_gb_per_s",
    "cube.write_latency_ns",
    "cube.matmul_step_cycles",
    "cube.matmul_load_cycles",
    "cube.constant_tiling_share",
)
# Being a factor of e from its guess costs a number as much as this error in one kernel. The slopes
# hold only nearby, so with a much weaker pull one step sends ill-determined numbers far astray.
PULL = 0.1


def refit(measurements, rounds):
    return fit(measurements, list(FITTED), rounds=rounds).values


def left_out_errors(measurements):
    """Each kernel's error under numbers that were fitted without its configuration.

    The refit is one Gauss-Newton step from the bundled numbers. The kernel is then timed for real.
    """
    slopes = fit(measurements, list(FITTED), rounds=0)
    values = np.array([slopes.values[name] for name in FITTED])
    to_guesses = np.log(np.array(list(FITTED.values())) / values)
    configurations = np.array(
        [(ROWS[m.name].configuration or m.name) if m.name in ROWS else "" for m in measurements]
    )
    errors = {}
    for measurement, configuration in zip(measurements, configurations, strict=True):
        if not configuration:
            continue
        kept = configurations[slopes.owners] != configuration
        step = np.linalg.lstsq(
            np.vstack([slopes.jacobian[kept], PULL * np.eye(len(values))]),
            np.r_[-slopes.residuals[kept], PULL * to_guesses],
        )[0]
        refitted = dict(zip(FITTED, (values * np.exp(step)).tolist(), strict=True))
        chip = with_values(measurement.chip, refitted)
        errors[measurement.name] = measurement.error(predict(measurement, chip))
    return errors
