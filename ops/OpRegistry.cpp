#include <tandem/ops/OpRegistry.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "array/fail.h"
#include "array/libraryFolder.h"
#include "ops/declarable/families.h"
#include "ops/dispatch/userFormulas.h"
#include "ops/schema/builtInOps.h"
#include "ops/schema/dialect.h"

namespace tandem {

using internal::fail;
using internal::kBuiltInPrefix;

class [[gnu::visibility("hidden")]] OpRegistry::Table {
 public:
  // Never destroyed, so that ops still work in the destructors of other static objects.
  static Table& instance() {
    static auto* const table = new Table;
    return *table;
  }

  const DeclarableOp& get(std::string_view name) {
    const bool isQualified = name.starts_with(kBuiltInPrefix);
    if (!isQualified) {
      const std::shared_lock lock(mutex_);
      if (const auto found = userOps_.find(name); found != userOps_.end()) return *found->second;
    }
    const auto found = builtInOps_.find(name.substr(isQualified ? kBuiltInPrefix.size() : 0));
    if (found == builtInOps_.end())
      fail(Status::BAD_ARGUMENTS, "there is no op named '", name, "'", internal::dialectHint(name));
    return *found->second;
  }

  std::vector<const DeclarableOp*> list() {
    const std::shared_lock lock(mutex_);
    std::vector<const DeclarableOp*> ops;
    for (const OpsByName* table : {&builtInOps_, &userOps_}) {
      for (const auto& [name, op] : *table) {
        if (name == op->name()) ops.push_back(op.get());
      }
    }
    std::ranges::stable_sort(ops, {}, &DeclarableOp::name);
    return ops;
  }

  void addUserOps(std::vector<OpDeclaration> declarations) {
    std::ranges::for_each(declarations, internal::completeUserFormula);
    const std::scoped_lock lock(mutex_);
    add(std::move(declarations), userOps_);
  }

 private:
  using OpsByName = std::map<std::string, std::shared_ptr<const DeclarableOp>, std::less<>>;

  Table() {
    for (const internal::Family& family : internal::kFamilies) {
      std::vector<OpDeclaration> declarations;
      family.declare(declarations);
      for (OpDeclaration& declaration : declarations) {
        if (declaration.family.empty()) declaration.family = family.title;
      }
      add(std::move(declarations), builtInOps_);
    }
  }

  // Adds all of the ops to `table`, or throws and adds none.
  void add(std::vector<OpDeclaration> declarations, OpsByName& table) {
    OpsByName added;
    for (OpDeclaration& declaration : declarations) {
      const std::shared_ptr<const DeclarableOp> op(new DeclarableOp(std::move(declaration), &table == &builtInOps_));
      const auto claim = [&](const std::string& name) {
        const auto taken = table.find(name);
        const auto& owner = (taken != table.end() ? *taken : *added.emplace(name, op).first).second;
        if (owner == op) return;
        fail(Status::BAD_ARGUMENTS, "cannot register op '", op->name(), "': the name '", name, "' is taken by ",
             owner->name());
      };
      claim(op->name());
      std::ranges::for_each(op->declaration().aliases, claim);
    }
    table.merge(added);
  }

  // This never changes after the constructor, so it needs no lock.
  OpsByName builtInOps_;
  std::shared_mutex mutex_;
  OpsByName userOps_;
};

namespace {

void loadDialectFor(std::string_view name) {
  static std::atomic<bool> hasDialect = false;
  if (!name.starts_with(internal::kDialectPrefix) || hasDialect) return;
  OpRegistry::loadPlugin(internal::libraryFolder() / "libtandem_nd4j.so");
  hasDialect = true;
}

}  // namespace

const DeclarableOp& OpRegistry::get(std::string_view name) {
  loadDialectFor(name);
  return Table::instance().get(name);
}

std::vector<const DeclarableOp*> OpRegistry::list() { return Table::instance().list(); }

const DeclarableOp& OpRegistry::add(OpDeclaration declaration) {
  const std::string name = declaration.name;
  // The dialect keeps its names, so it is loaded before another op takes one with its prefix.
  loadDialectFor(name);
  std::ranges::for_each(declaration.aliases, loadDialectFor);
  addAll({std::move(declaration)});
  return get(name);
}

void OpRegistry::addAll(std::vector<OpDeclaration> declarations) {
  Table::instance().addUserOps(std::move(declarations));
}

}  // namespace tandem
