find_program(ANTLR antlr4 REQUIRED)
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_RUNTIME antlr4-runtime REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/StanLexer.cpp ${generated}/StanLexer.h ${generated}/StanParser.cpp ${generated}/StanParser.h
  COMMAND ${ANTLR} -Dlanguage=Cpp -Werror -no-listener -package ppc_grammar -o ${generated} StanLexer.g4 StanParser.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS StanLexer.g4 StanParser.g4
  COMMENT "Generating the Stan parser")

add_library(ppc_grammar STATIC ${generated}/StanLexer.cpp ${generated}/StanParser.cpp)
target_include_directories(ppc_grammar SYSTEM PUBLIC ${generated} ${ANTLR_INCLUDE_DIR})
target_compile_options(ppc_grammar PRIVATE -fno-char8_t -w)
target_link_libraries(ppc_grammar PUBLIC ${ANTLR_RUNTIME})
