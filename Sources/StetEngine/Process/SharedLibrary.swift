#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// A C library that is loaded at first use. Linking it would slow every start, and make those who never
/// need it install it.
package struct SharedLibrary {
  private let handle: UnsafeMutableRawPointer

  /// Loads the first of `versions` that is installed: `libzip.so.4` for `zip` and 4.
  package init?(_ name: String, versions: [Int]) {
    #if canImport(Darwin)
      // Homebrew keeps its libraries off the loader's path.
      let folders = [""] + ["/opt/homebrew", "/usr/local"].map { "\($0)/opt/lib\(name)/lib/" }
      let files = versions.flatMap { version in folders.map { "\($0)lib\(name).\(version).dylib" } }
    #else
      let files = versions.map { version in "lib\(name).so.\(version)" }
    #endif
    guard let handle = files.lazy.compactMap({ file in dlopen(file, RTLD_LAZY) }).first else {
      return nil
    }
    self.handle = handle
  }

  private init(handle: UnsafeMutableRawPointer) {
    self.handle = handle
  }

  /// The program itself, with the libraries that it is linked to.
  package static var linked: SharedLibrary? { dlopen(nil, RTLD_LAZY).map(SharedLibrary.init) }

  /// Why the last one could not be loaded.
  package static var lastFailure: String { dlerror().map { String(cString: $0) } ?? "not found" }

  /// `Function` must be the `@convention(c)` type that the library's header declares.
  package func function<Function>(named name: String) -> Function? {
    dlsym(handle, name).map { address in unsafeBitCast(address, to: Function.self) }
  }
}
