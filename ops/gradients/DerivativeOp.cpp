#include "ops/gradients/DerivativeOp.h"

#include "ops/schema/UnlistedOps.h"

namespace tandem::internal {

DerivativeOp::DerivativeOp(const char* name, FormulaRef formula, std::initializer_list<const char*> inputs,
                           std::vector<Vjp> vjps) {
  OpDeclaration declaration{.name = name, .promotion = Promotion::FLOAT, .formula = formula};
  for (const char* input : inputs) declaration.inputs.push_back({input});
  declaration.inputs.push_back({"dOut"});
  // It is linear in dOut.
  declaration.gradient = {[this, rules = std::move(vjps)](const Context& call, Backward& grads) {
                            const VjpArgs args{call, grads.dOut(0)};
                            std::vector<NDArray> arguments;
                            for (int i = 0; i < std::ssize(rules); ++i) {
                              if (grads.needs(i) && rules[i] != kNoVjp) grads.give(i, rules[i](args));
                              arguments.push_back(call.input(i));
                            }
                            arguments.push_back(args.dOut);
                            if (const int last = call.inputCount() - 1; grads.needs(last))
                              grads.give(last, op_->evaluate(arguments)[0]);
                          },
                          Keep::ALL, /*inFloat32=*/true};
  op_ = &UnlistedOps::makeLasting(std::move(declaration), /*isBuiltIn=*/true);
}

NDArray DerivativeOp::operator()(std::initializer_list<NDArray> arguments) const {
  return std::move(op_->evaluate(std::span(arguments.begin(), arguments.size()))[0]);
}

}  // namespace tandem::internal
