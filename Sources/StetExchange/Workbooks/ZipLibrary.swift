import StetDrafts
import StetEngine

/// libzip's functions.
final class ZipLibrary: Sendable {
  typealias Handle = OpaquePointer
  typealias Text = UnsafePointer<CChar>
  typealias ErrorCode = UnsafeMutablePointer<Int32>

  let openPath: @convention(c) (Text, Int32, ErrorCode) -> Handle?
  let openDescriptor: @convention(c) (Int32, Int32, ErrorCode) -> Handle?
  let close: @convention(c) (Handle) -> Int32
  let discard: @convention(c) (Handle) -> Void
  let archiveError: @convention(c) (Handle) -> Text

  /// It fills a `zip_stat_t`, whose fourth word is the unpacked size.
  let status: @convention(c) (Handle, Text, UInt32, UnsafeMutablePointer<UInt64>) -> Int32
  let openMember: @convention(c) (Handle, Text, UInt32) -> Handle?
  let read: @convention(c) (Handle, UnsafeMutableRawPointer?, UInt64) -> Int64
  let closeMember: @convention(c) (Handle) -> Int32
  let memberError: @convention(c) (Handle) -> Text

  let sourceOfBytes: @convention(c) (Handle, UnsafeRawPointer?, UInt64, Int32) -> Handle?
  let sourceOfStream: @convention(c) (Handle, UnsafeMutableRawPointer, UInt64, Int64) -> Handle?
  let freeSource: @convention(c) (Handle) -> Void
  let add: @convention(c) (Handle, Text, Handle, UInt32) -> Int64
  let setCompression: @convention(c) (Handle, UInt64, Int32, UInt32) -> Int32
  let setTime: @convention(c) (Handle, UInt64, Int, UInt32) -> Int32

  static let shared: Result<ZipLibrary, any Error> = Result(catching: ZipLibrary.init)

  private init() throws {
    let library = try WorkbookLibrary("zip", versions: [4, 5], package: "libzip4")
    openPath = try library.function("zip_open")
    openDescriptor = try library.function("zip_fdopen")
    close = try library.function("zip_close")
    discard = try library.function("zip_discard")
    archiveError = try library.function("zip_strerror")
    status = try library.function("zip_stat")
    openMember = try library.function("zip_fopen")
    read = try library.function("zip_fread")
    closeMember = try library.function("zip_fclose")
    memberError = try library.function("zip_file_strerror")
    sourceOfBytes = try library.function("zip_source_buffer")
    sourceOfStream = try library.function("zip_source_filep")
    freeSource = try library.function("zip_source_free")
    add = try library.function("zip_file_add")
    setCompression = try library.function("zip_set_file_compression")
    setTime = try library.function("zip_file_set_mtime")
  }
}

/// A library that only workbooks need. If it is missing, the error names the package that has it.
struct WorkbookLibrary {
  private let library: SharedLibrary
  private let package: String

  init(_ name: String, versions: [Int], package: String) throws {
    guard let library = SharedLibrary(name, versions: versions) else {
      throw Refusal(.noLibrary(package: package, cause: SharedLibrary.lastFailure))
    }
    self.library = library
    self.package = package
  }

  func function<Function>(_ name: String) throws -> Function {
    guard let function: Function = library.function(named: name) else {
      throw Refusal(.noLibrary(package: package, cause: "it is too old to have \(name)"))
    }
    return function
  }
}
