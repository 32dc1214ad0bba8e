// Numerics on data that stays on a device. docs/compute.md lists every kernel.
//
// Each kernel runs on the device of its arguments, and may return before that device has finished.
// It throws InputError if they are on different devices, if their shapes disagree, or if its output overlaps an input
// where its comment does not allow that.
#pragma once

#include <kronket/compute/algebra.hpp>
#include <kronket/compute/buffer.hpp>
#include <kronket/compute/elementwise.hpp>
#include <kronket/compute/network.hpp>
#include <kronket/compute/sparse.hpp>
