#include "io/json.h"

#include <array>
#include <nlohmann/json.hpp>

#include "array/fail.h"

namespace tandem::internal {
namespace {

using Json = nlohmann::json;
using Visitor = std::function<void(std::span<const std::string>, const JsonValue&)>;

class Events final : public nlohmann::json_sax<Json> {
 public:
  explicit Events(const Visitor& visit) : visit_(visit) {}

  bool null() override { return give({JsonValue::NONE}); }
  bool boolean(bool /*value*/) override { return give({JsonValue::OTHER}); }
  bool number_integer(int64_t /*value*/) override { return give({JsonValue::OTHER}); }
  bool number_unsigned(uint64_t value) override {
    return give({value <= INT64_MAX ? JsonValue::SIZE : JsonValue::OTHER, {}, static_cast<int64_t>(value)});
  }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return give({JsonValue::OTHER}); }
  bool string(std::string& text) override { return give({JsonValue::TEXT, text}); }
  bool binary(Json::binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*count*/) override { return enter(JsonValue::OBJECT); }
  bool start_array(size_t /*count*/) override { return enter(JsonValue::ARRAY); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(std::string& text) override {
    if (depth_ <= path_.size()) path_[depth_ - 1] = text;
    return true;
  }
  bool parse_error(size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) override {
    return false;
  }

 private:
  bool give(const JsonValue& value) {
    if (depth_ <= path_.size()) visit_(std::span(path_).first(depth_), value);
    return true;
  }
  bool enter(JsonValue::Kind kind) {
    give({kind});
    if (++depth_ <= path_.size()) path_[depth_ - 1].clear();
    return true;
  }
  bool leave() {
    --depth_;
    return true;
  }

  const Visitor& visit_;
  std::array<std::string, 3> path_;
  size_t depth_ = 0;
};

}  // namespace

bool visitJson(std::string_view text, const Visitor& visit) {
  Events events(visit);
  return Json::sax_parse(text, &events);
}

bool isUtf8(const std::string& text) try { return !Json(text).dump().empty(); } catch (const Json::type_error&) {
  return false;
}

std::string jsonString(const std::string& text) try { return Json(text).dump(); } catch (const Json::type_error&) {
  fail(Status::BAD_INPUT, "names and metadata must be UTF-8");
}

}  // namespace tandem::internal
