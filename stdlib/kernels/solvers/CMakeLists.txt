# Static, so that a process that solves nothing loads nothing. SUNDIALS's own package would need MPI.
find_library(CVODES_LIBRARY libsundials_cvodes.a REQUIRED)
find_library(KINSOL_LIBRARY libsundials_kinsol.a REQUIRED)
target_link_libraries(ppc_stdlib PRIVATE ${CVODES_LIBRARY} ${KINSOL_LIBRARY})
