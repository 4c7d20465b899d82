#include "ppc/version.h"

std::string_view ppc::version() { return PPC_VERSION; }
