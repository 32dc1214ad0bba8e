// Estimates the time left, and redraws the line.
#include "cli/progress_bar.hpp"

#include "cli/terminal.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fmt/format.h>
#include <unistd.h>

namespace kronket::cli {
namespace {

constexpr const char* clear_rest_of_line = "\x1b[K";

std::string clock_time(double seconds) {
    constexpr double longest = 999 * 3600;
    const auto whole = static_cast<int>(std::ceil(std::min(seconds, longest)));
    return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                        : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// A job in the background would write over whatever is being typed.
bool is_in_background() {
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

} // namespace

ProgressCallback ProgressBar::callback() {
    return is_terminal(Stream::errors) ? [this](const Progress& progress) { show(progress); } : ProgressCallback();
}

void ProgressBar::show(const Progress& progress) {
    if (advances_.empty() || progress.finished > advances_.back().finished) {
        advances_.push_back(progress);
    }
    // The first passes run on a narrow state and are cheap, so the rate is that of the later half of the time.
    while (advances_.size() > 2 && advances_[1].seconds < progress.seconds / 2) {
        advances_.pop_front();
    }
    if (progress.finished >= 1) {
        wipe();
        return;
    }
    if (progress.seconds < 1 || is_in_background()) {
        return;
    }
    const auto left = seconds_left(progress.seconds);
    const std::string words =
        fmt::format("{:3}%  {}", static_cast<int>(100 * progress.finished),
                    left ? clock_time(*left) + " left" : clock_time(progress.seconds) + " so far");
    // A line that wrapped could not be wiped.
    constexpr int room_for_words = 24;
    const int columns = columns_of(Stream::errors).value_or(80);
    const int length = std::clamp(columns - room_for_words, 0, 40);
    const auto filled = static_cast<int>(length * progress.finished);
    const std::string line =
        fmt::format("\r{}{:░<{}}{}{}", styled(Stream::errors, Style::cyan, fmt::format("{:█<{}}", "", filled)), "",
                    length - filled, words.substr(0, columns - 1), clear_rest_of_line);
    std::fputs(line.c_str(), stderr);
    is_shown_ = true;
}

void ProgressBar::wipe() {
    if (is_shown_) {
        std::fputc('\r', stderr);
        std::fputs(clear_rest_of_line, stderr);
        is_shown_ = false;
    }
}

/// Nothing before the first advance, and once the estimate is well overdue.
std::optional<double> ProgressBar::seconds_left(double now) const {
    const Progress& first = advances_.front();
    const Progress& last = advances_.back();
    if (last.finished <= first.finished) {
        return std::nullopt;
    }
    const double pace = (last.seconds - first.seconds) / (last.finished - first.finished);
    const double left = last.seconds + pace * (1 - last.finished) - now;
    return left > -2 ? std::optional(std::max(left, 1.0)) : std::nullopt;
}

} // namespace kronket::cli
