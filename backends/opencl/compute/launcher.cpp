// Puts each compute program together from its embedded sources.
#include "backends/opencl/compute/launcher.hpp"

#include "backends/compute/types.hpp"
#include "embedded/clear.cl.hpp"
#include "embedded/formulas.cl.hpp"
#include "embedded/formulas.inc.hpp"
#include "embedded/integers.cl.hpp"
#include "embedded/integers.inc.hpp"
#include "embedded/normal.cl.hpp"
#include "embedded/operators.cl.hpp"
#include "embedded/operators.inc.hpp"
#include "embedded/prelude.cl.hpp"
#include "embedded/reals.cl.hpp"
#include "embedded/reals.inc.hpp"
#include "embedded/reductions.cl.hpp"
#include "embedded/reductions.inc.hpp"

#include <fmt/format.h>

namespace kronket::compute::opencl {
namespace {

struct Sources {
    std::string_view portable;
    std::string_view entry_points;
};

// In the order of Program and of detail::Type.
constexpr std::array sources = {Sources{"", embedded::clear_cl},
                                Sources{embedded::formulas_inc, embedded::formulas_cl},
                                Sources{embedded::integers_inc, embedded::integers_cl},
                                Sources{"", embedded::normal_cl},
                                Sources{embedded::operators_inc, embedded::operators_cl},
                                Sources{embedded::reals_inc, embedded::reals_cl},
                                Sources{embedded::reductions_inc, embedded::reductions_cl}};
constexpr std::array type_names = {"void", "char", "short", "int", "float", "double", "float2", "double2"};

} // namespace

cl::Buffer buffer_of(const Array& array) {
    return array.memory ? cl::Buffer(static_cast<cl_mem>(array.memory->handle.get()), true) : cl::Buffer();
}

cl::Kernel Launcher::kernel(Program program, detail::Type type, const char* name) {
    const std::scoped_lock lock(programs_mutex_);
    cl::Program& built = programs_[{program, type}];
    if (built() == nullptr) {
        const auto definitions = fmt::format("typedef {} T;\n#define IS_COMPLEX {:d}",
                                             type_names.at(static_cast<std::size_t>(type)), is_complex(type));
        const Sources& parts = sources.at(static_cast<std::size_t>(program));
        // Each program leaves some portable functions unused, and some drivers print their warnings.
        built = runtime_.program({{definitions, embedded::prelude_cl, parts.portable, parts.entry_points}, "-w"});
    }
    return Runtime::kernel(built, name);
}

} // namespace kronket::compute::opencl
