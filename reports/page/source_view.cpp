#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "reports/format.hpp"
#include "reports/html.hpp"
#include "reports/page/instruction_figures.hpp"
#include "reports/page/parts.hpp"

namespace ppt::page {
namespace {

constexpr std::size_t kMostHotSpots = 5;
constexpr std::size_t kLongestText = 400;

/// Rows in tables of their own, so that the browser lays out only those in sight.
class Rows {
 public:
  /// `kind` is the row's class and further attributes. `cells` is markup.
  void add(std::string_view kind, std::string_view place, std::string_view code,
           std::string_view cells = "") {
    if (rows_++ % kRowsPerTable == 0)
      markup_ += rows_ == 1 ? "<div><table>" : "</table></div><div><table>";
    const std::string spaced =
        boost::replace_all_copy(std::string(code.substr(0, kLongestText)), "\t", "  ");
    markup_ += fmt::format("<tr class={}><td>{}<td>{}{}\n", kind, html::escape(place),
                           html::escape(spaced), cells);
  }

  [[nodiscard]] std::string markup(std::string_view place_title) const {
    return fmt::format(
        "<div class=listing "
        "tabindex=0><header><table><tr><th>{}<th>code{}</table></header>\n{}{}</div>\n",
        place_title, InstructionFigures::kTitles, markup_, rows_ > 0 ? "</table></div>" : "");
  }

 private:
  static constexpr std::size_t kRowsPerTable = 100;

  std::string markup_;
  std::size_t rows_ = 0;
};

/// The instruction as far as a trace knows it: the opcode, and for SASS the registers.
std::string spelled(const Instruction& instruction, Isa isa) {
  std::string text = instruction.opcode.text;
  if (isa == Isa::kPtx) return text;
  for (const Register one : instruction.writes) text += ' ' + sass_register_name(one);
  if (!instruction.reads.empty()) text += " \u2190";
  for (const Register one : instruction.reads) text += ' ' + sass_register_name(one);
  return text;
}

class SourceView {
 public:
  SourceView(const Explanation& kernel, const CodeTexts& texts, const std::string& anchor)
      : kernel_(kernel), texts_(texts), anchor_(anchor) {
    InstructionFigures all(kernel);
    for (std::size_t i = 0; i < profile_.instructions.size(); ++i) {
      all.add(i);
      if (!is_padding(i)) line_at(launch_.place_of(i).source).instructions.push_back(i);
    }
    all_stalls_ = all.stall();
    if (!has_ptx()) return;
    for (const CodeTexts::Statement& statement : code_->ptx)
      line_at(statement.source).ptx.push_back(statement.text);
  }

  std::string markup() {
    std::string top;
    for (const std::string& note : notes()) top += html::element("small", note);
    std::string views;
    if (has_lines()) {
      views = by_line().markup("line") + folded("In the order of the code", in_order());
    } else {
      views = in_order().markup(place_title());
      Rows ptx;
      for (const auto& [key, line] : lines_) add_ptx(line, ptx);
      if (has_ptx()) views += folded("The PTX that it was made from", ptx);
    }
    return fmt::format("<div class=source>{}{}{}{}</div>\n", top, hot_spots(), switches(), views);
  }

 private:
  struct Line {
    FileLine at;
    std::vector<std::size_t> instructions;
    std::vector<std::string_view> ptx;
  };
  struct HotSpot {
    double stall = 0;
    std::string label;
  };

  /// The assembler fills a kernel up with instructions that cannot be reached.
  [[nodiscard]] bool is_padding(std::size_t i) const {
    return profile_.counts[i][Count::kExecutions] == 0 &&
           profile_.instructions[i].opcode.text == "NOP";
  }
  [[nodiscard]] bool has_pcs() const { return profile_.kernel.listing == Listing::kEveryWarp; }
  [[nodiscard]] bool has_ptx() const { return code_ != nullptr && !code_->ptx.empty(); }
  [[nodiscard]] bool has_lines() const {
    return !lines_.empty() && lines_.begin()->second.at.line > 0;
  }
  [[nodiscard]] bool is_sass() const { return profile_.kernel.isa == Isa::kSass; }
  [[nodiscard]] const char* place_title() const { return is_sass() ? "PC" : "PTX line"; }

  /// Files come in the order of their first instructions, and code with no line last.
  Line& line_at(const FileLine& at) {
    const std::size_t file =
        at.line == 0 ? SIZE_MAX : files_.try_emplace(at.file, files_.size()).first->second;
    return lines_.try_emplace({file, at.line}, Line{at, {}, {}}).first->second;
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    if (!has_pcs()) {
      notes.emplace_back(
          "This trace has no PCs, source lines, lane masks or shared addresses, so those are "
          "unavailable (n/a). Equal instructions share a row, and sectors are known only by "
          "opcode.");
    } else if (code_ == nullptr) {
      notes.push_back(fmt::format(
          "In this trace, {}the text of the code are unavailable; ppt run and ppt trace give them.",
          has_lines() ? "files' names and " : "source lines and "));
    } else if (!has_lines()) {
      notes.emplace_back(
          "Source lines are unavailable: compile with -lineinfo, or in Numba with lineinfo=True.");
    }
    if (code_ != nullptr && is_sass() && !has_ptx())
      notes.emplace_back("PTX is unavailable: the program holds none that ppt can read.");
    for (const auto& [file, number] : files_) {
      const auto source = texts_.sources.find(file);
      if (source != texts_.sources.end() && source->second.newer_than_program)
        notes.push_back(file + " is newer than the program, so its lines may have moved.");
      if (source == texts_.sources.end() && !file.empty())
        notes.push_back(fmt::format("The text of {} is unavailable: it could not be read.", file));
    }
    return notes;
  }

  /// The row's class, and an id by which a hot spot finds it.
  std::string linked(std::string_view kind, const InstructionFigures& figures,
                     const std::string& label) {
    constexpr double kLeastShare = 0.03;
    if (ratio(figures.stall(), all_stalls_) < kLeastShare) return std::string(kind);
    const std::string id = fmt::format("{}-{}", anchor_, spots_.size());
    spots_.push_back(
        {figures.stall(), fmt::format("<a href=\"#{}\">{}</a>", id, html::escape(label))});
    return fmt::format("{} id={}", kind, id);
  }

  std::string hot_spots() {
    std::ranges::stable_sort(spots_, std::greater{}, &HotSpot::stall);
    std::vector<std::string> links;
    for (const HotSpot& spot : std::span(spots_).first(std::min(spots_.size(), kMostHotSpots)))
      links.push_back(fmt::format("{} ({})", spot.label, whole_percent(spot.stall / all_stalls_)));
    return links.empty() ? ""
                         : fmt::format("<p>Warps stall most at {}.</p>\n", fmt::join(links, ", "));
  }

  [[nodiscard]] std::string switches() const {
    const auto one = [](const char* kind, const char* label) {
      return fmt::format("<label><input type=checkbox class={}> {}</label> ", kind, label);
    };
    if (!has_lines()) return "";
    return "<p>Show under each line: " + (has_ptx() ? one("ptx", "PTX") : "") +
           one("run", name_of(profile_.kernel.isa)) + "</p>\n";
  }

  static std::string folded(const char* title, const Rows& listing) {
    return fmt::format("<details><summary>{}</summary>{}</details>\n", title,
                       listing.markup("place"));
  }

  [[nodiscard]] std::string text_of(const Instruction& instruction) const {
    if (code_ != nullptr) {
      const auto found =
          std::ranges::lower_bound(code_->run, instruction.pc, {}, &CodeTexts::Statement::pc);
      if (found != code_->run.end() && found->pc == instruction.pc) return found->text;
    }
    return spelled(instruction, profile_.kernel.isa);
  }

  void add_instruction(std::size_t i, bool linkable, Rows& to) {
    const std::uint64_t pc = profile_.instructions[i].pc;
    std::string code = text_of(profile_.instructions[i]);
    if (profile_.counts[i][Count::kRecords] > 0) code += " (the memory records of all such)";
    std::string where = is_sass() ? fmt::format("{:04x}", pc) : std::to_string(pc);
    if (!has_pcs()) where = "n/a";
    InstructionFigures figures(kernel_);
    figures.add(i);
    const std::string label = has_pcs() ? fmt::format("{} {}", place_title(), where) : code;
    to.add(linkable ? linked("run", figures, label) : "run", where, code,
           figures.cells(all_stalls_));
  }

  static void add_ptx(const Line& line, Rows& to) {
    for (const std::string_view text : line.ptx) to.add("ptx", "PTX", text);
  }

  Rows in_order() {
    Rows listing;
    for (std::size_t i = 0; i < profile_.instructions.size(); ++i) {
      if (!is_padding(i)) add_instruction(i, !has_lines(), listing);
    }
    return listing;
  }

  /// Adds the file's name, or the lines between `before` and `at` if they are few.
  void lead_up_to(const FileLine& at, const FileLine& before, Rows& to) const {
    if (at.line == 0) return;
    if (at.file != before.file) return to.add("file", "", at.file);
    if (!texts_.sources.contains(at.file)) return;
    const std::uint32_t gap = at.line - before.line - 1;
    if (gap > CodeTexts::kLongestGap || (gap > 0 && texts_.line({at.file, at.line - 1}) == nullptr))
      return to.add("cuda", "...", "");
    for (FileLine between{at.file, before.line + 1}; between.line < at.line; ++between.line) {
      if (const std::string* const text = texts_.line(between))
        to.add("cuda", std::to_string(between.line), *text);
    }
  }

  Rows by_line() {
    Rows listing;
    FileLine before;
    for (const auto& [key, line] : lines_) {
      lead_up_to(line.at, std::exchange(before, line.at), listing);
      InstructionFigures sum(kernel_);
      for (const std::size_t i : line.instructions) sum.add(i);
      const bool known = line.at.line > 0;
      const std::string label = known ? label_of(line.at) : "code with no line";
      const std::string* const text = texts_.line(line.at);
      listing.add(linked("cuda", sum, label), known ? std::to_string(line.at.line) : "",
                  text != nullptr ? *text : label,
                  line.instructions.empty() ? "" : sum.cells(all_stalls_));
      add_ptx(line, listing);
      for (const std::size_t i : line.instructions) add_instruction(i, false, listing);
    }
    return listing;
  }

  const Explanation& kernel_;
  const KeptLaunch& launch_ = *kernel_.slowest->kept;
  const Profile& profile_ = launch_.profile;
  const CodeTexts& texts_;
  const CodeTexts::Kernel* code_ = texts_.of(profile_.kernel);
  const std::string& anchor_;
  double all_stalls_ = 0;
  std::map<std::string, std::size_t> files_;
  std::map<std::pair<std::size_t, std::uint32_t>, Line> lines_;
  std::vector<HotSpot> spots_;
};

}  // namespace

std::string source_view(const Explanation& kernel, const CodeTexts& texts,
                        const std::string& anchor) {
  return SourceView(kernel, texts, anchor).markup();
}

}  // namespace ppt::page
