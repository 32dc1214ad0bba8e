// The errors that Kronket throws. The library never prints and never exits.
#pragma once

#include <stdexcept>

namespace kronket {

/// The base of every error that Kronket throws; what() is written for the user.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A wrong argument or file.
class InputError : public Error {
public:
    using Error::Error;
};

/// Valid input that cannot be run here: too little memory, a stated limit, or no such back end.
class ResourceError : public Error {
public:
    using Error::Error;
};

/// A device or a write failed.
class DeviceError : public Error {
public:
    using Error::Error;
};

} // namespace kronket
