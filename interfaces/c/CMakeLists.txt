# Whoever links this supplies the C++ API.
ppc_library(ppc_c)
