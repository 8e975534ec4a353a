#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace voxspan::io {

/// A piece of HTML, SVG or XML. Whatever converts to it is escaped on the way, so a name from a
/// file or a config can only ever be text.
class Markup {
 public:
  Markup() = default;
  Markup(std::string_view text);
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(const char* text) : Markup(std::string_view(text)) {}

  /// For source that is part of the program.
  static Markup verbatim(std::string source);

  Markup& operator+=(const Markup& more) {
    source_ += more.source_;
    return *this;
  }
  friend Markup operator+(Markup first, const Markup& second) { return std::move(first += second); }

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] bool empty() const { return source_.empty(); }

 private:
  std::string source_;
};

using MarkupAttributes = std::initializer_list<std::pair<const char*, std::string>>;

/// <name key="value">. Attributes with an empty value are left out.
Markup start_tag(const char* name, MarkupAttributes attributes = {});

Markup element(const char* name, MarkupAttributes attributes, const Markup& content = {});

}  // namespace voxspan::io
