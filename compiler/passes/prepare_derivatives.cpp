#include "compiler/passes/prepare_derivatives.h"

#include "compiler/autodiff/activity.h"
#include "compiler/ir/builder.h"

namespace ppc {

using namespace ir;

void prepare_derivatives(Function& density) {
  const InstSet varied = find_varied(density, density.params);
  InstMap<Value> replacements;
  rebuild_blocks(density.body, [&](Inst* inst, Block& block) {
    Builder b(density, block);
    const std::vector<Value>& x = inst->operands;
    if (inst->op == Op::Derived) {
      std::vector<Value> kept{x[0]};
      for (std::size_t k = 1; k < x.size(); k += 2) {
        if (varied(x[k])) kept.insert(kept.end(), {x[k], x[k + 1]});
      }
      replacements[inst] = kept.size() == 1 && !varied(x[0]) ? x[0] : b.apply(Op::Derived, kept);
    } else {
      block.push_back(inst);
    }
  });
  substitute(density.body, replacements);
}

}  // namespace ppc
