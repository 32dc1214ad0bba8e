// What writing a program has in common between the versions of OpenQASM.
#pragma once

#include "circuits/qasm/writing/gate_writer.hpp"

#include <string>

namespace kronket::qasm {

/// The writer of a program's quantum statements and outputs, which each version's own writer holds.
class Writer {
public:
    using Sink = GateWriter::Sink;

    Writer(const circuits::Program& program, int version)
        : program(program), spelling(program, version), gates(spelling, program.limits) {}

    /// A gate, a measurement, a reset, a channel or a barrier. Registers are written out qubit by qubit.
    void write_quantum(const circuits::Block& block, const circuits::Instruction& instruction, const Sink& sink);

    /// The comments that declare the outputs, for the end of the file. No other tool reads them, so none refuses them.
    [[nodiscard]] std::string outputs();

    const circuits::Program& program;
    Speller spelling;
    GateWriter gates;
    std::string phase_anchor; ///< Version 2 puts a global phase on this qubit where it stands; if empty, at the start.

private:
    void write_barrier(const circuits::Block& block, const circuits::Instruction& barrier, const Sink& sink);
    void write_one(const circuits::Block& block, const circuits::Instruction& instruction,
                   std::span<const std::string> operands, const Sink& sink);
};

/// @throws InputError: version 2 cannot express `what`.
[[noreturn]] void refuse_in_version2(std::string_view what);

[[nodiscard]] std::string write_version2(const circuits::Program& program);
[[nodiscard]] std::string write_version3(const circuits::Program& program);

} // namespace kronket::qasm
