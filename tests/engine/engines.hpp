#pragma once
#include "sim/engine/pass_engine.hpp"
#include <cstdlib>
namespace kronket::test {
struct EngineTarget {
    std::string name;
    Backend backend;
    Precision precision;
    backends::DeviceOptions options;
    double tolerance;
    std::unique_ptr<sim::Engine> make(int n) const {
        return sim::make_pass_engine(backends::open_device(backend, options), precision, n);
    }
};
inline std::vector<EngineTarget> engine_targets() {
    std::vector<EngineTarget> r;
    std::string want = getenv("KRONKET_TEST_BACKENDS") ? getenv("KRONKET_TEST_BACKENDS") : "cpu";
    for (auto p : {Precision::single, Precision::double_})
        for (int t : {0, 1, 8}) {
            double tol = p == Precision::single ? 2e-5 : 1e-12;
            backends::DeviceOptions o;
            o.tile_qubits = t;
            o.stage_qubits = t ? (t == 1 ? 2 : 3) : 0;
            o.streaming_qubits = t ? 1 : 0;
            std::string n = std::string(to_string(p)) + " tile " + std::to_string(t);
            if (want.find("cuda") != want.npos)
                r.push_back({"cuda " + n, Backend::cuda, p, o, tol});
            if (want.find("opencl") != want.npos) {
                if (t == 8)
                    o.buffer_bytes = 1024;
                r.push_back({"opencl " + n, Backend::opencl, p, o, tol});
            }
            if (want.find("cpu") != want.npos)
                for (auto s : backends::instruction_sets()) {
                    o.instruction_set = s;
                    r.push_back({s + " " + n, Backend::cpu, p, o, tol});
                }
        }
    return r;
}
} // namespace kronket::test
