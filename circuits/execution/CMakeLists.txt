target_sources(kronket PRIVATE
    analysis.cpp composite.cpp condition.cpp execution.cpp interpreter.cpp invocation.cpp outputs.cpp unfolding.cpp)
