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

class OpRegistry::Table {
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

  const DeclarableOp& add(OpDeclaration declaration) {
    const std::shared_ptr<const DeclarableOp> op(new DeclarableOp(std::move(declaration)));
    Names names{{op->name(), op}};
    for (const std::string& alias : op->declaration().aliases) names.emplace(alias, op);
    const std::scoped_lock lock(mutex_);
    for (const auto& entry : names) {
      if (const auto taken = byName_.find(entry.first); taken != byName_.end()) {
        fail(Status::BAD_ARGUMENTS, "cannot register op '", op->name(), "': the name '", entry.first, "' is taken by ",
             taken->second->name());
      }
    }
    byName_.merge(names);
    return *op;
  }

 private:
  using Names = std::map<std::string, std::shared_ptr<const DeclarableOp>, std::less<>>;

  Table() {
    for (const auto family : internal::kFamilies) {
      for (OpDeclaration& declaration : family()) add(std::move(declaration));
    }
  }

  std::shared_mutex mutex_;
  Names byName_;
};

const DeclarableOp& OpRegistry::get(std::string_view name) { return Table::instance().get(name); }

std::vector<const DeclarableOp*> OpRegistry::list() { return Table::instance().list(); }

const DeclarableOp& OpRegistry::add(OpDeclaration declaration) { return Table::instance().add(std::move(declaration)); }

}  // namespace tandem
