// All of Kronket's public interface.
#pragma once

#include <kronket/analysis.hpp>
#include <kronket/backend.hpp>
#include <kronket/circuit.hpp>
#include <kronket/compute.hpp>
#include <kronket/device_operator.hpp>
#include <kronket/drawing.hpp>
#include <kronket/error.hpp>
#include <kronket/files.hpp>
#include <kronket/library.hpp>
#include <kronket/numbers.hpp>
#include <kronket/outputs.hpp>
#include <kronket/plot.hpp>
#include <kronket/qasm.hpp>
#include <kronket/ranks.hpp>
#include <kronket/serialization.hpp>
#include <kronket/simulator.hpp>
#include <kronket/stopwatch.hpp>
#include <kronket/text.hpp>
#include <kronket/version.hpp>
