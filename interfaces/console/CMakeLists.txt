# What the commands of `ppc` share. Whoever links this supplies the public API.
ppc_library(ppc_console)
