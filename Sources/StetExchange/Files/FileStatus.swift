import StetDrafts

#if canImport(Darwin)
  import Darwin
#else
  import Glibc
#endif

/// What the file system says of a file. It differs once the file has been written or replaced.
package struct FileStatus: Equatable {
  package let isRegular: Bool
  package let size: Int
  /// When it was last written, in nanoseconds since 1970.
  let modified: Int64
  let permissions: mode_t
  private let inode: UInt64

  package init?(path: String) {
    var status = stat()
    guard stat(path, &status) == 0 else { return nil }
    self.init(status)
  }

  init?(descriptor: Int32) {
    var status = stat()
    guard fstat(descriptor, &status) == 0 else { return nil }
    self.init(status)
  }

  private init(_ status: stat) {
    #if canImport(Darwin)
      let time = status.st_mtimespec
    #else
      let time = status.st_mtim
    #endif
    isRegular = status.st_mode & S_IFMT == S_IFREG
    size = Int(status.st_size)
    modified = Int64(time.tv_sec) &* 1_000_000_000 &+ Int64(time.tv_nsec)
    permissions = status.st_mode & 0o777
    inode = UInt64(status.st_ino)
  }

  /// The absolute path with links resolved, also for a file that is yet to be made.
  static func resolving(_ path: String) -> String {
    func resolved(_ path: String) -> String? {
      guard let text = realpath(path, nil) else { return nil }
      defer { free(text) }
      return String(cString: text)
    }
    if let whole = resolved(path) { return whole }
    let name = path.split(separator: "/", omittingEmptySubsequences: false).last ?? ""
    guard let folder = resolved(path.dropLast(name.count) + ".") else { return path }
    return (folder == "/" ? "" : folder) + "/" + name
  }

  /// The names in a folder that start with `prefix`, in no order.
  static func names(in folder: String, startingWith prefix: String) -> [String] {
    guard let stream = opendir(folder) else { return [] }
    defer { closedir(stream) }
    var names: [String] = []
    while let entry = readdir(stream) {
      let start = UnsafeRawPointer(entry) + (MemoryLayout<dirent>.offset(of: \.d_name) ?? 0)
      let name = start.assumingMemoryBound(to: CChar.self)
      if strncmp(name, prefix, prefix.utf8.count) == 0 { names.append(String(cString: name)) }
    }
    return names
  }
}

/// Tells whether two files have the same bytes.
struct FileDigest {
  private(set) var size: Int = 0
  private(set) var contents: Digest = Digest()

  mutating func add(_ bytes: UnsafeBufferPointer<UInt8>) {
    size += bytes.count
    contents.add(bytes)
  }
}
