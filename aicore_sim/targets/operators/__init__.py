"""Custom-operator projects: a folder with `op_host/` and `op_kernel/`.

`operator` takes one from its inputs to a launch. The command line reaches it through `folder`, and
Python code through `loaded`. `project` finds its files, `build` compiles them, `host` calls its
host functions, and `opdef` holds what they declare.
"""
