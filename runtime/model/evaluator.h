#pragma once
#include "runtime/model/bound_program.h"

namespace ppc::model {

[[nodiscard]] std::unique_ptr<Evaluator> make_evaluator(std::shared_ptr<const BoundProgram> program,
                                                        DensityTerms terms, int threads,
                                                        const std::atomic<bool>* cancel);

}  // namespace ppc::model
