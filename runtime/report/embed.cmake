# Writes OUTPUT, a C++ file that defines what page.h declares, with the library at CHART_JS. Run it in web/.
file(READ ${CHART_JS} chart_js)
foreach(part style.css fit.js charts.js sections.js)
  string(MAKE_C_IDENTIFIER ${part} variable)
  file(READ ${part} ${variable})
endforeach()
file(READ page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "#include \"runtime/report/page.h\"
using namespace std::string_view_literals;
const std::string_view ppc::report::kPage = R\"page(${page})page\"sv;
")
