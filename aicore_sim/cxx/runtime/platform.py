"""The chip as the toolkit's platform file describes it, for host code that asks by key."""

from functools import cached_property

from aicore_sim.arch.chip import Chip


class Platform:
    """C++ calls the methods. A key that the file lacks is empty, or 0."""

    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def text(self, section: str, key: str) -> str:
        return str(self._sections.get(section, {}).get(key, ""))

    def number(self, section: str, key: str) -> int:
        return int(self.text(section, key) or 0)

    def keys(self, section: str) -> list[str]:
        return list(self._sections.get(section, {}))

    @cached_property
    def _sections(self) -> dict[str, dict[str, int | str]]:
        chip = self._chip
        cube = {
            each.name: chip.capacity(space) - each.withheld_bytes
            for space, each in chip.arch.memories.items()
        }
        cube_cores = (chip.cores + 1) // 2
        of_part: dict[str, dict[str, int | str]] = {
            "version": {
                "SoC_version": f"Ascend{chip.name}",
                "Short_SoC_version": chip.soc.upper().replace("ASCEND", "Ascend"),
            },
            "SoCInfo": {
                "ai_core_cnt": cube_cores,
                "cube_core_cnt": cube_cores,
                "vector_core_cnt": chip.cores,
                "memory_size": chip.memory_bytes,
                "l2_size": chip.l2_bytes,
            },
            "AICoreSpec": {
                "cube_freq": round(chip.clock_mhz),
                "ub_size": chip.ub_bytes,
                "l0_a_size": cube["L0A"],
                "l0_b_size": cube["L0B"],
                "l0_c_size": cube["L0C"],
                "l1_size": cube["L1"],
                "fb0_size": cube["FB"],
                "bt_size": cube["BT"],
            },
        }
        fixed = chip.arch.platform
        return {name: fixed.get(name, {}) | of_part.get(name, {}) for name in {*fixed, *of_part}}
