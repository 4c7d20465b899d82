# Writes OUTPUT, a C++ file that defines what sources.h declares. Run it from the root of the project.
file(GLOB_RECURSE paths RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} stdlib/*.stan)
set(entries "")
foreach(path IN LISTS paths)
  file(READ ${path} text)
  string(APPEND entries "{\"${path}\", R\"stan(${text})stan\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"stdlib/sources.h\"
using namespace std::string_view_literals;
std::span<const ppc::stdlib::Source> ppc::stdlib::sources() {
static constexpr std::initializer_list<Source> files = {
${entries}};
return files;
}
")
