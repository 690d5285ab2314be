// The declarations of all ops as JSON.
#include <tandem/ops/OpRegistry.h>

#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "array/typeTable.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

using Json = nlohmann::ordered_json;

template <class Entry>
Json describeAll(const std::vector<Entry>& entries) {
  Json all = Json::array();
  for (const Entry& entry : entries) {
    Json one{{"name", entry.name}};
    bool optional = entry.arity == Arity::OPTIONAL;
    if constexpr (std::is_same_v<Entry, OpInput>) {
      for (const TypeRow& row : kTypeTable) {
        if (entry.types.contains(row.type)) one["dtypes"].push_back(row.name);
      }
    } else if (entry.defaultValue) {
      optional = true;
      if constexpr (std::is_same_v<Entry, OpArgument<DataType>>) {
        one["default"] = nameOf(*entry.defaultValue);
      } else {
        one["default"] = *entry.defaultValue;
      }
    }
    one["arity"] = entry.arity == Arity::ANY ? "any" : optional ? "optional" : "one";
    all.push_back(std::move(one));
  }
  return all;
}

Json describeOp(const DeclarableOp& registered) {
  const OpDeclaration& op = registered.declaration();
  return {{"name", op.name},
          {"aliases", op.aliases},
          {"cuda", registered.runsOnDevice()},
          {"gradient", registered.hasGradient()},
          {"doc", op.doc},
          {"inputs", describeAll(op.inputs)},
          {"outputs", op.outputs},
          {"anyOutputCount", op.anyOutputCount},
          {"tArgs", describeAll(op.tArgs)},
          {"iArgs", describeAll(op.iArgs)},
          {"bArgs", describeAll(op.bArgs)},
          {"dArgs", describeAll(op.dArgs)},
          {"sArgs", describeAll(op.sArgs)}};
}

}  // namespace

int32_t tnd_op_list(const char** json) {
  return guarded([&] {
    // Ops are only ever added, so their count tells the lists apart. Callers may still hold the older ones.
    static auto* const lists = new std::map<size_t, std::string>;
    static constinit std::mutex mutex;
    required(json, "json");
    const std::vector<const DeclarableOp*> ops = OpRegistry::list();
    const std::scoped_lock lock(mutex);
    std::string& list = (*lists)[ops.size()];
    if (list.empty()) {
      Json all = Json::array();
      for (const DeclarableOp* op : ops) all.push_back(describeOp(*op));
      list = all.dump(-1, ' ', false, Json::error_handler_t::replace);
    }
    *json = list.c_str();
  });
}
