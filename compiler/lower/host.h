// The kernels through which lowered code calls the runtime.
#pragma once
#include <functional>

#include "compiler/lower/sites.h"
#include "stdlib/kernels/registry.h"

namespace ppc::lower {

/// What `prepare` does with a variable of the data block. `Read` is for all its fields, and the rest for one.
enum class DataStep : std::uint8_t { Read, CheckLower, CheckUpper, CheckStructure };

/// The value of a bound, of the type of its expression and in the standard layout.
struct Bound {
  bool is_upper = false;
  abi::Span elements;
  std::vector<std::int64_t> shape;
};

/// Controls the steps of `prepare` in the data block, so that an error in one variable does not hide the
/// next.
class DataHost {
 public:
  virtual ~DataHost() = default;
  /// Returns whether to run `step`. It is called before any expression of the step is evaluated.
  virtual bool begin(DataStep step, std::size_t field) = 0;
  virtual void check(std::size_t field, const Bound& bound) = 0;
  /// Returns whether the data are valid, so that the module may continue.
  virtual bool finish() = 0;
};

/// What `abi::Context::host` must point to.
struct Host {
  const Sites* sites = nullptr;  ///< The sites of the module that is running.
  /// Fills `elements`, in the standard layout, with the value given for `Storage::fields()[field]`, whose
  /// sizes are in the storage. Data must be resized first. Returns false if there is no valid value. May
  /// throw.
  std::function<bool(std::size_t field, const abi::Span& elements)> read;
  DataHost* data = nullptr;  ///< Used only by `prepare`.
};

/// (field, elements, Storage::sizes): returns 1 if `Host::read` filled the elements.
extern const abi::Kernel kReadKernel;
/// (step, field): returns the result of `DataHost::begin`.
extern const abi::Kernel kBeginKernel;
/// (field, is_upper, elements, rank, sizes...): calls `DataHost::check`.
extern const abi::Kernel kBoundKernel;
/// (): fails unless `DataHost::finish` returns true.
extern const abi::Kernel kFinishKernel;
/// (site, values...): each of these fills in the site's text, and prints it or fails with it.
extern const abi::Kernel kPrintKernel;
extern const abi::Kernel kRejectKernel;
extern const abi::Kernel kFatalKernel;
/// (indices..., value): marks an element of the variable that the site's text names as a variate of the next
/// term. It is for analysis, and never runs.
extern const abi::Kernel kVariateKernel;

}  // namespace ppc::lower
