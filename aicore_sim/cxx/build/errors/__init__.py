"""When the compiler refuses a source: repair it if clang would take it, or else say why."""
