#include <tandem/ops/OpRegistry.h>

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "array/fail.h"
#include "ops/declarable/families.h"

namespace tandem {

using internal::fail;

class [[gnu::visibility("hidden")]] OpRegistry::Table {
 public:
  // Never destroyed, so that ops still work in the destructors of other static objects.
  static Table& instance() {
    static auto* const table = new Table;
    return *table;
  }

  const DeclarableOp& get(std::string_view name) {
    const std::shared_lock lock(mutex_);
    const auto found = byName_.find(name);
    if (found == byName_.end()) fail(Status::BAD_ARGUMENTS, "there is no op named '", name, "'");
    return *found->second;
  }

  std::vector<const DeclarableOp*> list() {
    const std::shared_lock lock(mutex_);
    std::vector<const DeclarableOp*> ops;
    for (const auto& [name, op] : byName_) {
      if (name == op->name()) ops.push_back(op.get());
    }
    return ops;
  }

  void add(std::vector<OpDeclaration> declarations) {
    const std::scoped_lock lock(mutex_);
    Names added;
    for (OpDeclaration& declaration : declarations) {
      const std::shared_ptr<const DeclarableOp> op(new DeclarableOp(std::move(declaration)));
      claim(op->name(), op, added);
      for (const std::string& alias : op->declaration().aliases) claim(alias, op, added);
    }
    byName_.merge(added);
  }

 private:
  using Names = std::map<std::string, std::shared_ptr<const DeclarableOp>, std::less<>>;

  Table() {
    for (const internal::Family& family : internal::kFamilies) {
      std::vector<OpDeclaration> declarations = family.declare();
      for (OpDeclaration& declaration : declarations) declaration.family = family.title;
      add(std::move(declarations));
    }
  }

  void claim(const std::string& name, const std::shared_ptr<const DeclarableOp>& op, Names& added) const {
    const auto taken = byName_.find(name);
    const auto& owner = (taken != byName_.end() ? *taken : *added.emplace(name, op).first).second;
    if (owner == op) return;
    fail(Status::BAD_ARGUMENTS, "cannot register op '", op->name(), "': the name '", name, "' is taken by ",
         owner->name());
  }

  std::shared_mutex mutex_;
  Names byName_;
};

const DeclarableOp& OpRegistry::get(std::string_view name) { return Table::instance().get(name); }

std::vector<const DeclarableOp*> OpRegistry::list() { return Table::instance().list(); }

const DeclarableOp& OpRegistry::add(OpDeclaration declaration) {
  const std::string name = declaration.name;
  addAll({std::move(declaration)});
  return get(name);
}

void OpRegistry::addAll(std::vector<OpDeclaration> declarations) { Table::instance().add(std::move(declarations)); }

}  // namespace tandem
