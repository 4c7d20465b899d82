#include <exception>
#include <new>

#include "interfaces/cli/command_line.h"
#include "interfaces/console/console.h"
#include "ppc/error.h"

int main(int argc, char** argv) {
  using namespace ppc::cli;
  open_console();
  int status = 1;
  try {
    status = run_command_line(argc, argv);
  } catch (const ppc::Cancelled&) {
    status = get_interrupted_status();
  } catch (const ppc::Error& error) {
    show(error.what());
  } catch (const std::bad_alloc&) {
    show_diagnostic({.code = ppc::DiagnosticCode::Limit, .message = "there is not enough memory"});
  } catch (const std::exception& error) {
    show_diagnostic({.message = error.what()});
  }
  return close_console(status);
}
