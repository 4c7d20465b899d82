ppc_library(ppc_support)
# For its hash function.
target_include_directories(ppc_support SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(ppc_support PRIVATE LLVMSupport)

option(PPC_GUARD_PAGES "Fault on any access beyond a buffer of generated code. For tests: it is very slow." OFF)
set_source_files_properties(memory.cpp PROPERTIES COMPILE_DEFINITIONS PPC_GUARD_PAGES=$<BOOL:${PPC_GUARD_PAGES}>)
