#include "reports/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/format.hpp"
#include "reports/html.hpp"

namespace ppt::html {
namespace {

// Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr const char* kColours[] = {"#1c2430", "#0072b2", "#d55e00", "#009e73",
                                    "#cc79a7", "#e69f00", "#56b4e9"};
constexpr const char* kGrey = "#aab4c0";
constexpr double kLetter = 6.4;  // about the width of one, in pixels

const char* colour(std::size_t index) {
  return kColours[index == 0 ? 0 : 1 + ((index - 1) % (std::size(kColours) - 1))];
}

double real(std::size_t count) { return static_cast<double>(count); }

std::string number(double value) {
  return std::abs(value) >= 1000 && std::abs(value) < 1e7 ? fmt::format("{:.0f}", value)
                                                          : fmt::format("{:.4g}", value);
}

std::string text_at(Dot at, const char* anchor, std::string_view text, std::string_view more = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}>{}</text>\n", at.x, at.y,
                     anchor, more, escape(text));
}

double widest(const std::vector<std::string>& labels) {
  std::size_t letters = 1;
  for (const std::string& label : labels) letters = std::max(letters, label.size());
  return kLetter * real(std::min<std::size_t>(letters, 30));
}

struct Span {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  void include(double value) {
    if (!std::isfinite(value)) return;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  [[nodiscard]] double share(double value) const {
    return most > least ? (value - least) / (most - least) : 0;
  }

  /// Chooses round numbers as ticks, and widens the span to them.
  std::vector<double> take_ticks() {
    if (least > most) least = most = 1;
    const double width = std::max({most - least, 0.02 * std::abs(most), 1e-9});
    double step = std::pow(10, std::floor(std::log10(width / 5)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= width / step > 6 ? factor : 1;
    const double first = std::floor((least / step) + 1e-6);
    const double last = std::max(std::ceil((most / step) - 1e-6), first + 1);
    std::vector<double> ticks;
    while (first + real(ticks.size()) <= last) ticks.push_back((first + real(ticks.size())) * step);
    *this = {ticks.front(), ticks.back()};
    return ticks;
  }
};

/// A plot of `size` with titled axes. Positions in it run from 0 to 1, from the lower left.
class Canvas {
 public:
  Canvas(Dot size, double left) : size_(size), left_(left + 26) {}

  [[nodiscard]] Dot at(double x, double y) const {
    return {left_ + (x * size_.x), kTop + ((1 - y) * size_.y)};
  }
  void add(std::string_view markup) { markup_ += markup; }

  void label_x(double x, std::string_view text) {
    add(text_at({at(x, 0).x, at(x, 0).y + 16}, "middle", text));
  }
  void label_y(double y, std::string_view text) {
    add(text_at({left_ - 6, at(0, y).y + 4}, "end", text));
  }
  /// Draws as many of the labels as fit.
  void label_places(const std::vector<std::string>& labels) {
    const auto every =
        static_cast<std::size_t>(std::ceil((widest(labels) + 4) * real(labels.size()) / size_.x));
    for (std::size_t i = 0; i < labels.size(); i += every)
      label_x((real(i) + 0.5) / real(labels.size()), labels[i]);
  }
  void rule_y(Span& span) {
    for (const double tick : span.take_ticks()) rule_y(span.share(tick), number(tick));
  }
  void rule_y(double y, std::string_view label) {
    add(fmt::format("<path d=\"M{:.1f} {:.1f}h{}\" stroke=\"#dfe3e9\"/>\n", left_, at(0, y).y,
                    size_.x));
    label_y(y, label);
  }
  /// An SVG path through these positions.
  [[nodiscard]] std::string path(const std::vector<Dot>& places) const {
    std::string path;
    for (const Dot place : places) {
      const Dot to = at(place.x, place.y);
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', to.x, to.y);
    }
    return path;
  }
  void add_dot(Dot where, double radius, std::string_view fill, std::string_view name) {
    add(fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\" fill=\"{}\">{}</circle>\n",
                    where.x, where.y, radius, fill, name.empty() ? "" : element("title", name)));
  }
  void add_line(std::string_view path, std::string_view stroke, double width) {
    add(fmt::format("<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\"/>\n", path,
                    stroke, width));
  }

  [[nodiscard]] std::string svg(std::string_view x_title, std::string_view y_title) const {
    return fmt::format(
        "<svg role=\"img\" width=\"{0:.0f}\" height=\"{1:.0f}\" viewBox=\"0 0 {0:.0f} "
        "{1:.0f}\">\n{2}{3}{4}</svg>\n",
        left_ + size_.x + 16, kTop + size_.y + 40, markup_,
        text_at({at(0.5, 0).x, kTop + size_.y + 34}, "middle", x_title),
        text_at({-at(0, 0.5).y, 11}, "middle", y_title, " transform=\"rotate(-90)\""));
  }

 private:
  static constexpr double kTop = 10;

  Dot size_;
  double left_;
  std::string markup_;
};

}  // namespace

std::string line_chart(const Axis& x, const std::string& y_title,
                       const std::vector<Curve>& curves) {
  Span span;
  for (const Curve& curve : curves) {
    for (const double value : curve.values) span.include(value);
  }
  Canvas canvas({295, 190}, 32);
  canvas.rule_y(span);
  canvas.label_places(x.labels);
  for (std::size_t c = curves.size(); c-- > 0;) {
    std::string path;
    for (std::size_t i = 0; i < x.labels.size(); ++i) {
      const double value = curves[c].values[i];
      if (!std::isfinite(value)) continue;
      const Dot at = canvas.at((real(i) + 0.5) / real(x.labels.size()), span.share(value));
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', at.x, at.y);
      canvas.add_dot(at, 3, colour(c),
                     fmt::format("{}, {}: {}", curves[c].name, x.labels[i], number(value)));
    }
    canvas.add_line(path, colour(c), c == 0 ? 2.5 : 1.25);
  }
  return canvas.svg(x.title, y_title);
}

std::string legend(const std::vector<std::string>& names) {
  std::string markup = "<p class=\"legend\">";
  for (std::size_t i = 0; i < names.size(); ++i)
    markup += fmt::format("<span><b style=\"color:{}\">&#9679;</b> {}</span> ", colour(i),
                          escape(names[i]));
  return markup + "</p>\n";
}

std::string heat_map(const Axis& columns, const Axis& rows,
                     const std::vector<std::vector<double>>& values) {
  Span span;
  for (const std::vector<double>& row : values) {
    for (const double value : row) span.include(value);
  }
  const Dot count{real(columns.labels.size()), real(rows.labels.size())};
  const Dot cell{std::clamp(880 / count.x, 34.0, std::max(58.0, 260 / count.x)), 24};
  Canvas canvas({cell.x * count.x, cell.y * count.y}, widest(rows.labels));
  canvas.label_places(columns.labels);
  for (std::size_t r = 0; r < values.size(); ++r) {
    canvas.label_y((real(r) + 0.5) / count.y, rows.labels[r]);
    for (std::size_t c = 0; c < values[r].size(); ++c) {
      if (!std::isfinite(values[r][c])) continue;
      const double share = span.share(values[r][c]);
      const Dot corner = canvas.at(real(c) / count.x, real(r + 1) / count.y);
      canvas.add(
          fmt::format("<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{}\" "
                      "fill=\"hsl(205,70%,{:.0f}%)\"/>\n",
                      corner.x, corner.y, cell.x - 1, cell.y - 1, 95 - (65 * share)));
      canvas.add(text_at({corner.x + (cell.x / 2), corner.y + 16}, "middle", number(values[r][c]),
                         share > 0.7 ? " fill=\"#fff\"" : ""));
    }
  }
  return canvas.svg(columns.title, rows.title);
}

std::string scatter_chart(const std::string& x_title, const std::string& y_title,
                          const Scatter& scatter) {
  const auto& [dots, front, mark] = scatter;
  constexpr double kPixelsPerDot = 3;
  Span xs;
  Span ys;
  for (const Dot dot : dots) {
    xs.include(dot.x);
    ys.include(dot.y);
  }
  if (mark) {
    xs.include(mark->at.x);
    ys.include(mark->at.y);
  }
  Canvas canvas({290, 220}, 36);
  canvas.rule_y(ys);
  for (const double tick : xs.take_ticks()) canvas.label_x(xs.share(tick), number(tick));
  const auto place = [&](Dot dot) { return canvas.at(xs.share(dot.x), ys.share(dot.y)); };
  std::set<std::pair<long, long>> drawn;
  for (const Dot dot : dots) {
    if (!std::isfinite(dot.y)) continue;
    const Dot at = place(dot);
    if (drawn.emplace(std::lround(at.x / kPixelsPerDot), std::lround(at.y / kPixelsPerDot)).second)
      canvas.add_dot(at, 2, kGrey, "");
  }
  std::string path;
  for (const NamedDot& dot : front) {
    const Dot at = place(dot.at);
    path += path.empty() ? fmt::format("M{:.1f} {:.1f}", at.x, at.y)
                         : fmt::format("H{:.1f}V{:.1f}", at.x, at.y);
  }
  canvas.add_line(path, colour(2), 1.5);
  for (const NamedDot& dot : front) canvas.add_dot(place(dot.at), 3, colour(2), dot.name);
  if (mark) {
    const Dot at = place(mark->at);
    canvas.add_dot(at, 4, colour(0), mark->name);
    canvas.add(text_at({at.x, at.y + (ys.share(mark->at.y) > 0.95 ? 16 : -8)},
                       xs.share(mark->at.x) < 0.5 ? "start" : "end", mark->name));
  }
  return canvas.svg(x_title, y_title);
}

std::string stacked_bars(const std::string& x_title, const std::string& labels_title,
                         const std::vector<std::string>& parts, const std::vector<Bar>& bars) {
  constexpr Dot kRow{380, 18};
  constexpr std::size_t kLongestLabel = 70;
  constexpr std::size_t kKeysInRow = 3;
  Span xs{0, 0};
  std::size_t letters = std::min(labels_title.size(), kLongestLabel);
  for (const Bar& bar : bars) {
    xs.include(bar.whole);
    letters = std::clamp(bar.label.size(), letters, kLongestLabel);
  }
  const std::size_t key_rows = (parts.size() / kKeysInRow) + 1;
  const double rows = real(key_rows + bars.size());
  Canvas canvas({kRow.x, kRow.y * rows}, (kLetter * real(letters)) - 20);
  for (const double tick : xs.take_ticks()) canvas.label_x(xs.share(tick), number(tick));
  const auto middle_of = [&](std::size_t row) { return 1 - ((real(row) + 0.5) / rows); };
  const auto add_box = [&](double from, double to, std::size_t row, const char* fill) {
    canvas.add_line(canvas.path({{from, middle_of(row)}, {to, middle_of(row)}}), fill, kRow.y - 5);
  };
  for (std::size_t i = 0; i <= parts.size(); ++i) {
    const double x = real(i % kKeysInRow) / kKeysInRow;
    add_box(x, x + 0.025, i / kKeysInRow, i < parts.size() ? colour(i + 1) : kGrey);
    const Dot at = canvas.at(x + 0.035, middle_of(i / kKeysInRow));
    canvas.add(text_at({at.x, at.y + 4}, "start", i < parts.size() ? parts[i] : "other"));
  }
  canvas.label_y(middle_of(key_rows - 1), shortened(labels_title, kLongestLabel));
  for (std::size_t row = key_rows; const Bar& bar : bars) {
    canvas.label_y(middle_of(row), shortened(bar.label, kLongestLabel));
    double sum = 0;
    for (std::size_t i = 0; i < bar.parts.size(); sum += bar.parts[i++])
      add_box(xs.share(sum), xs.share(sum + bar.parts[i]), row, colour(i + 1));
    add_box(xs.share(sum), xs.share(bar.whole), row++, kGrey);
  }
  return canvas.svg(x_title, "");
}

std::string as_svg_file(std::string_view chart) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="Helvetica, Arial, sans-serif" font-size="11"{})",
      chart.substr(chart.find(' ')));
}

std::string share_chart(const std::string& x_title, const std::string& y_title,
                        const std::vector<Dot>& dots, const std::vector<Tick>& ticks,
                        const Tick& mark) {
  Span xs;
  xs.include(mark.at);
  for (const Dot dot : dots) xs.include(dot.x);
  for (const Tick& tick : ticks) xs.include(tick.at);
  Canvas canvas({285, 150}, 30);
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) canvas.rule_y(share, whole_percent(share));
  for (const Tick& tick : ticks) canvas.label_x(xs.share(tick.at), tick.label);
  std::vector<Dot> corners;
  for (std::size_t i = 0; i < dots.size(); ++i) {
    const bool level =
        i > 0 && i + 1 < dots.size() && dots[i - 1].y == dots[i].y && dots[i + 1].y == dots[i].y;
    if (!level) corners.push_back({xs.share(dots[i].x), dots[i].y});
  }
  canvas.add_line(canvas.path(corners), colour(1), 2);
  const double x = xs.share(mark.at);
  const Dot foot = canvas.at(x, 0);
  const bool right = x < 0.5;
  canvas.add_line(canvas.path({{x, 0}, {x, 1}}), colour(2), 1);
  canvas.add(text_at({foot.x + (right ? 4 : -4), foot.y - 6}, right ? "start" : "end",
                     "now " + mark.label, fmt::format(" fill=\"{}\"", colour(2))));
  return canvas.svg(x_title, y_title);
}

std::string roofline_chart(const std::string& unit, double peak, double rate,
                           const std::vector<Slope>& slopes) {
  constexpr double kMostLabels = 6;
  const double top = std::log10(peak);
  const double height = std::log10(rate);
  const Span ys{std::floor(std::min(height, top - 1.5)), std::floor(std::max(height, top)) + 1};
  Span xs;
  for (const Slope& slope : slopes) {
    xs.include(std::log10(slope.intensity));
    xs.include(std::log10(peak / slope.bandwidth));
  }
  xs = {std::floor(xs.least - 0.5), std::ceil(xs.most + 0.2)};
  Canvas canvas({285, 190}, 30);
  const auto each_decade = [](const Span& span, const auto& label) {
    const auto step = static_cast<int>(std::ceil((span.most - span.least) / kMostLabels));
    for (auto power = static_cast<int>(span.least); power <= span.most; power += step)
      label(span.share(power), with_prefix(std::pow(10, power), ""));
  };
  each_decade(ys, [&](double y, const std::string& label) { canvas.rule_y(y, label); });
  each_decade(xs, [&](double x, const std::string& label) { canvas.label_x(x, label); });
  double first_ridge = 1;
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const Slope& slope = slopes[i];
    const double offset = std::log10(slope.bandwidth);
    const double start = std::max(xs.least, ys.least - offset);
    const Dot ridge{xs.share(top - offset), ys.share(top)};
    first_ridge = std::min(first_ridge, ridge.x);
    canvas.add_line(canvas.path({{xs.share(start), ys.share(start + offset)}, ridge}),
                    colour(i + 1), 1.5);
    if (slope.intensity == 0) continue;
    canvas.add_dot(canvas.at(xs.share(std::log10(slope.intensity)), ys.share(height)), 6 - real(i),
                   colour(i + 1),
                   fmt::format("{}: {:.3g} {} a byte", slope.name, slope.intensity, unit));
  }
  canvas.add_line(canvas.path({{first_ridge, ys.share(top)}, {1, ys.share(top)}}), colour(0), 2);
  return canvas.svg(unit + " a byte", unit + "/s");
}

}  // namespace ppt::html
