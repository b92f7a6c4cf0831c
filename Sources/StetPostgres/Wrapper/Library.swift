import StetDrafts
import StetEngine

/// libpq's functions.
final class Library: Sendable {
  typealias Handle = OpaquePointer
  typealias Text = UnsafePointer<CChar>
  typealias Action = @convention(c) (Handle) -> Int32
  typealias Release = @convention(c) (Handle) -> Void

  let parseURI: @convention(c) (Text, UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>) -> Handle?
  let freeOptions: Release
  let connect: @convention(c) (UnsafePointer<Text?>, UnsafePointer<Text?>, Int32) -> Handle?
  let finish: Release
  let status, transactionStatus, socket, backendID, serverVersion, needsPassword: Action
  let errorMessage: @convention(c) (Handle) -> Text
  let host, port: @convention(c) (Handle) -> Text?
  let setting: @convention(c) (Handle, Text) -> Text?
  let setNoticeProcessor:
    @convention(c) (Handle, @convention(c) (Handle?, Text?) -> Void, Handle?) -> Handle?

  let enterPipeline, exitPipeline, sync, streamRows, consumeInput, isBusy, flush: Action
  let setNonblocking: @convention(c) (Handle, Int32) -> Int32
  let parse: @convention(c) (Handle, Text, Text, Int32, UnsafePointer<UInt32>) -> Int32
  let send:
    @convention(c) (
      Handle, Text, Int32, UnsafePointer<UInt32>, UnsafePointer<UnsafeRawPointer?>,
      UnsafePointer<Int32>, UnsafePointer<Int32>, Int32
    ) -> Int32
  let putCopyData: @convention(c) (Handle, UnsafePointer<UInt8>, Int32) -> Int32
  let getCopyData:
    @convention(c) (Handle, UnsafeMutablePointer<UnsafeMutablePointer<UInt8>?>, Int32) -> Int32
  let putCopyEnd: @convention(c) (Handle, Text?) -> Int32
  let nextResult, makeCancel: @convention(c) (Handle) -> Handle?
  let cancel: @convention(c) (Handle, UnsafeMutablePointer<CChar>, Int32) -> Int32
  let freeCancel: Release

  let clear: Release
  let resultStatus, rowCount, columnCount: Action
  let errorField, columnName: @convention(c) (Handle, Int32) -> Text?
  let columnType: @convention(c) (Handle, Int32) -> UInt32
  let value: @convention(c) (Handle, Int32, Int32) -> UnsafePointer<UInt8>?
  let length, isNull: @convention(c) (Handle, Int32, Int32) -> Int32
  let tag, changedRows: @convention(c) (Handle) -> Text

  static let shared: Result<Library, any Error> = Result(catching: Library.init)

  private init() throws {
    guard let library = SharedLibrary("pq", versions: [5]) else {
      throw Refusal(.noLibrary(cause: SharedLibrary.lastFailure))
    }
    func find<Function>(_ name: String) throws -> Function {
      guard let function: Function = library.function(named: "PQ" + name) else {
        throw Refusal(.oldLibrary)
      }
      return function
    }
    parseURI = try find("conninfoParse")
    freeOptions = try find("conninfoFree")
    connect = try find("connectdbParams")
    finish = try find("finish")
    status = try find("status")
    transactionStatus = try find("transactionStatus")
    socket = try find("socket")
    serverVersion = try find("serverVersion")
    needsPassword = try find("connectionNeedsPassword")
    errorMessage = try find("errorMessage")
    host = try find("host")
    port = try find("port")
    setting = try find("parameterStatus")
    setNoticeProcessor = try find("setNoticeProcessor")
    enterPipeline = try find("enterPipelineMode")
    exitPipeline = try find("exitPipelineMode")
    sync = try find("pipelineSync")
    streamRows = try find("setSingleRowMode")
    consumeInput = try find("consumeInput")
    isBusy = try find("isBusy")
    flush = try find("flush")
    setNonblocking = try find("setnonblocking")
    backendID = try find("backendPID")
    parse = try find("sendPrepare")
    send = try find("sendQueryParams")
    putCopyData = try find("putCopyData")
    getCopyData = try find("getCopyData")
    putCopyEnd = try find("putCopyEnd")
    nextResult = try find("getResult")
    makeCancel = try find("getCancel")
    cancel = try find("cancel")
    freeCancel = try find("freeCancel")
    clear = try find("clear")
    resultStatus = try find("resultStatus")
    rowCount = try find("ntuples")
    columnCount = try find("nfields")
    errorField = try find("resultErrorField")
    columnName = try find("fname")
    columnType = try find("ftype")
    value = try find("getvalue")
    length = try find("getlength")
    isNull = try find("getisnull")
    tag = try find("cmdStatus")
    changedRows = try find("cmdTuples")
  }
}
