#include "compiler/lower/host.h"

#include <exception>

namespace ppc::lower {
namespace {

const Host& get_host(const abi::Context& context) { return *static_cast<const Host*>(context.host); }

std::string format_text(const abi::Context& context, const abi::Slot* arguments) {
  return (*get_host(context).sites)[arguments[0].integer].fill(arguments + 1);
}

abi::Status read(abi::Context& context, abi::Slot* arguments) {
  const bool found = get_host(context).read(arguments[0].integer, *arguments[1].span);
  arguments[0].integer = found ? 1 : 0;
  return abi::Status::Ok;
}

abi::Status begin(abi::Context& context, abi::Slot* arguments) {
  const auto step = static_cast<DataStep>(arguments[0].integer);
  arguments[0].integer = get_host(context).data->begin(step, arguments[1].integer) ? 1 : 0;
  return abi::Status::Ok;
}

abi::Status check_bound(abi::Context& context, abi::Slot* arguments) {
  Bound bound{arguments[1].integer != 0, *arguments[2].span};
  for (std::int64_t axis = 0; axis < arguments[3].integer; ++axis)
    bound.shape.push_back(arguments[4 + axis].integer);
  get_host(context).data->check(arguments[0].integer, bound);
  return abi::Status::Ok;
}

abi::Status finish(abi::Context& context, abi::Slot* /*arguments*/) {
  return get_host(context).data->finish() ? abi::Status::Ok : abi::Status::Fatal;
}

abi::Status print(abi::Context& context, abi::Slot* arguments) {
  if (context.print != nullptr) (*context.print)(format_text(context, arguments));
  return abi::Status::Ok;
}

template <abi::Status kStatus>
abi::Status fail(abi::Context& context, abi::Slot* arguments) {
  context.message = format_text(context, arguments);
  return kStatus;
}

/// Keeps exceptions out of generated code.
template <abi::Entry kKernel>
abi::Status catch_exceptions(abi::Context& context, abi::Slot* arguments) {
  try {
    return kKernel(context, arguments);
  } catch (const std::exception& error) {
    context.message = error.what();
    return abi::Status::Fatal;
  }
}

}  // namespace

const abi::Kernel kReadKernel{"read", catch_exceptions<read>, true, true};
const abi::Kernel kBeginKernel{"begin_data_step", catch_exceptions<begin>, true, true};
const abi::Kernel kBoundKernel{"check_bound", catch_exceptions<check_bound>, true, true};
const abi::Kernel kFinishKernel{"finish_data", catch_exceptions<finish>, true, true};
const abi::Kernel kPrintKernel{"print", catch_exceptions<print>, true, true};
const abi::Kernel kRejectKernel{"reject", catch_exceptions<fail<abi::Status::Rejected>>, true, true};
const abi::Kernel kFatalKernel{"fatal_error", catch_exceptions<fail<abi::Status::Fatal>>, true, true};
const abi::Kernel kVariateKernel{.name = "variate", .has_effects = true};

}  // namespace ppc::lower
