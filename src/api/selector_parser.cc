#include "rebalancer/api/selector_parser.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "label_number.h"

namespace rebalancer::api {
namespace {

constexpr size_t kMaxLabelLength = 63;
constexpr size_t kMaxPrefixLength = 253;

bool IsLabelName(std::string_view text) {
  return !text.empty() && text.size() <= kMaxLabelLength && absl::ascii_isalnum(text.front()) &&
         absl::ascii_isalnum(text.back()) && std::ranges::all_of(text, [](char c) {
           return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
         });
}

bool IsDnsSubdomain(std::string_view text) {
  if (text.empty() || text.size() > kMaxPrefixLength) return false;
  const auto plain = [&](size_t at) {
    return at < text.size() && (absl::ascii_islower(text[at]) || absl::ascii_isdigit(text[at]));
  };
  for (size_t at = 0; at < text.size(); ++at) {
    const bool joins = text[at] == '-' || (text[at] == '.' && plain(at - 1) && plain(at + 1));
    if (!plain(at) && !joins) return false;
  }
  return plain(0) && plain(text.size() - 1);
}

Status CheckLabelKey(std::string_view key) {
  const size_t slash = key.find('/');
  if (slash == std::string_view::npos
          ? IsLabelName(key)
          : IsDnsSubdomain(key.substr(0, slash)) && IsLabelName(key.substr(slash + 1))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      fmt::format("{:?} is not a label key, such as \"app\" or \"example.com/tier\"", key));
}

Status CheckLabelValue(std::string_view value) {
  if (value.empty() || IsLabelName(value)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("{:?} is not a label value: at most 63 letters, digits, '-', '_' and '.', "
                  "starting and ending with a letter or digit",
                  value));
}

Status CheckLabelSyntax(const Requirement& requirement) {
  RETURN_IF_ERROR(CheckLabelKey(requirement.key));
  for (const std::string& value : requirement.values) RETURN_IF_ERROR(CheckLabelValue(value));
  return absl::OkStatus();
}

class SelectorParser {
 public:
  explicit SelectorParser(std::string_view text) : rest_(text) {}

  Result<LabelSelector> Parse() {
    LabelSelector selector;
    if (AtEnd()) return selector;
    do {
      ASSIGN_OR_RETURN(Requirement requirement, ParseTerm());
      RETURN_IF_ERROR(CheckLabelSyntax(requirement));
      selector.match_expressions.push_back(std::move(requirement));
    } while (Take(","));
    if (!AtEnd()) return Expected("a comma");
    return selector;
  }

 private:
  Result<Requirement> ParseTerm() {
    using enum SelectorOperator;
    const bool negated = Take("!");
    std::string key = TakeWord();
    if (key.empty()) return Expected("a label key");
    if (negated) return Requirement{key, kDoesNotExist};
    if (AtEnd() || rest_.starts_with(',')) return Requirement{key, kExists};
    if (Take("==") || Take("=")) return Requirement{key, kIn, {TakeWord()}};
    if (Take("!=")) return Requirement{key, kNotIn, {TakeWord()}};
    const std::string_view before = rest_;
    if (const bool greater = Take(">"); greater || Take("<")) {
      std::string bound = TakeWord();
      if (ParseLabelNumber(bound)) return Requirement{key, greater ? kGt : kLt, {bound}};
      rest_ = before.substr(1);
      return Expected("a whole number");
    }
    const std::string word = TakeWord();
    if (word != "in" && word != "notin") {
      rest_ = before;
      return Expected("=, ==, !=, <, >, in or notin");
    }
    Requirement requirement{key, word == "in" ? kIn : kNotIn};
    if (!Take("(")) return Expected("an opening parenthesis");
    do {
      requirement.values.push_back(TakeWord());
    } while (Take(","));
    if (!Take(")")) return Expected("a comma or a closing parenthesis");
    return requirement;
  }

  void SkipSpace() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool AtEnd() {
    SkipSpace();
    return rest_.empty();
  }

  bool Take(std::string_view symbol) {
    SkipSpace();
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  std::string TakeWord() {
    SkipSpace();
    std::string word(rest_.substr(0, rest_.find_first_of(" \t\r\n=!(),<>")));
    rest_.remove_prefix(word.size());
    return word;
  }

  Status Expected(std::string_view what) {
    return absl::InvalidArgumentError(AtEnd() ? fmt::format("expected {} at the end", what)
                                              : fmt::format("expected {} at {:?}", what, rest_));
  }

  std::string_view rest_;
};

std::string FormatRequirement(const Requirement& requirement) {
  const auto& [key, op, values] = requirement;
  const std::string list = fmt::format("{}", fmt::join(values, ","));
  switch (op) {
    case SelectorOperator::kIn:
      return values.size() == 1 ? key + "=" + list : fmt::format("{} in ({})", key, list);
    case SelectorOperator::kNotIn:
      return values.size() == 1 ? key + "!=" + list : fmt::format("{} notin ({})", key, list);
    case SelectorOperator::kExists:
      return key;
    case SelectorOperator::kDoesNotExist:
      return "!" + key;
    case SelectorOperator::kGt:
      return key + ">" + list;
    case SelectorOperator::kLt:
      return key + "<" + list;
    case SelectorOperator::kUnknown:
      break;
  }
  return fmt::format("{} (unknown operator)", key);
}

Status CheckExpression(const Requirement& requirement) {
  switch (requirement.op) {
    case SelectorOperator::kIn:
    case SelectorOperator::kNotIn:
      if (!requirement.values.empty()) return CheckLabelSyntax(requirement);
      return absl::InvalidArgumentError("In and NotIn need at least one value");
    case SelectorOperator::kExists:
    case SelectorOperator::kDoesNotExist:
      if (requirement.values.empty()) return CheckLabelSyntax(requirement);
      return absl::InvalidArgumentError("Exists and DoesNotExist take no values");
    default:
      return absl::InvalidArgumentError("the operator must be In, NotIn, Exists or DoesNotExist");
  }
}

}  // namespace

Result<LabelSelector> ParseSelector(std::string_view text) {
  Result<LabelSelector> selector = SelectorParser(text).Parse();
  if (selector.ok()) return selector;
  return WithContext(fmt::format("selector {:?}", text), selector.status());
}

std::string FormatSelector(const LabelSelector& selector) {
  std::vector<std::string> terms;
  terms.reserve(selector.match_labels.size() + selector.match_expressions.size());
  for (const auto& [key, value] : selector.match_labels) {
    terms.push_back(fmt::format("{}={}", key, value));
  }
  for (const Requirement& requirement : selector.match_expressions) {
    terms.push_back(FormatRequirement(requirement));
  }
  return fmt::format("{}", fmt::join(terms, ","));
}

Status Validate(const LabelSelector& selector) {
  for (const auto& [key, value] : selector.match_labels) {
    RETURN_IF_ERROR(WithContext("matchLabels", CheckLabelKey(key)));
    RETURN_IF_ERROR(WithContext("matchLabels", CheckLabelValue(value)));
  }
  for (size_t i = 0; i < selector.match_expressions.size(); ++i) {
    RETURN_IF_ERROR(WithContext(fmt::format("matchExpressions[{}]", i),
                                CheckExpression(selector.match_expressions[i])));
  }
  return absl::OkStatus();
}

}  // namespace rebalancer::api
