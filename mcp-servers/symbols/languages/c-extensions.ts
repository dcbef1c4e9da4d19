// Apart from the languages' facts, so that asking whether a file is C or C++ loads none of them.

export const cExtensions = ["c", "h"];
export const cppHeaders = ["hh", "hpp", "hxx", "h++"];
/** Included like headers, but they need not compile by themselves. */
export const cppFragments = ["inl", "ipp"];
export const cppSources = ["cc", "cpp", "cxx", "c++"];
export const cppExtensions = [...cppSources, ...cppHeaders, ...cppFragments];
