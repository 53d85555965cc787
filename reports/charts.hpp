#pragma once

#include <optional>
#include <string>
#include <vector>

/// Charts as inline SVG. All strings are text, and a value that is NaN is left out.
namespace ppt::html {

struct Axis {
  std::string title;
  std::vector<std::string> labels;  ///< of its evenly spaced places
};

struct Curve {
  std::string name;
  std::vector<double> values;  ///< at each place
};

/// The first curve is drawn boldest. `legend` gives the same curves the same colours.
std::string line_chart(const Axis& x, const std::string& y_title, const std::vector<Curve>& curves);
std::string legend(const std::vector<std::string>& names);

/// `values` is by row, then column. Larger is darker.
std::string heat_map(const Axis& columns, const Axis& rows,
                     const std::vector<std::vector<double>>& values);

struct Dot {
  double x = 0;
  double y = 0;
};
struct NamedDot {
  Dot at;
  std::string name;
};

struct Scatter {
  std::vector<Dot> dots;         ///< those that would hide each other are drawn once
  std::vector<NamedDot> front;   ///< a stepped line joins these
  std::optional<NamedDot> mark;  ///< its name stands beside it
};

std::string scatter_chart(const std::string& x_title, const std::string& y_title,
                          const Scatter& scatter);

struct Bar {
  std::string label;
  std::vector<double> parts;
  double whole = 0;  ///< what the parts leave of it is grey
};

/// Bars from left to right, one below the other, with a key to the colours of their `parts`.
std::string stacked_bars(const std::string& x_title, const std::string& labels_title,
                         const std::vector<std::string>& parts, const std::vector<Bar>& bars);

/// Gives a chart what it otherwise has from its page.
std::string as_svg_file(std::string_view chart);

struct Tick {
  double at = 0;
  std::string label;
};

/// A line through shares from 0 to 1, with a `mark` at one place on the x axis.
std::string share_chart(const std::string& x_title, const std::string& y_title,
                        const std::vector<Dot>& dots, const std::vector<Tick>& ticks,
                        const Tick& mark);

struct Slope {
  std::string name;
  double bandwidth = 0;
  double intensity = 0;  ///< the kernel's; 0 if it moves nothing there
};

/// Each slope rises to the `peak`, and has a dot at the kernel's `rate`. The colours are those of a
/// `legend` that names the peak first.
std::string roofline_chart(const std::string& unit, double peak, double rate,
                           const std::vector<Slope>& slopes);

}  // namespace ppt::html
