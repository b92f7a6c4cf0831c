/// Expat's functions.
final class ExpatLibrary: Sendable {
  typealias Parser = OpaquePointer
  typealias Owner = UnsafeMutableRawPointer
  typealias Text = UnsafePointer<UInt8>

  let create: @convention(c) (Text?) -> Parser?
  let free: @convention(c) (Parser) -> Void
  let setOwner: @convention(c) (Parser, Owner) -> Void
  let setElementHandlers:
    @convention(c) (
      Parser, @convention(c) (Owner, Text, UnsafePointer<Text?>) -> Void,
      @convention(c) (Owner, Text) -> Void
    ) -> Void
  let setTextHandler: @convention(c) (Parser, @convention(c) (Owner, Text, Int32) -> Void) -> Void
  let setDoctypeHandler:
    @convention(c) (Parser, @convention(c) (Owner, Text?, Text?, Text?, Int32) -> Void) -> Void
  let parse: @convention(c) (Parser, UnsafeRawPointer?, Int32, Int32) -> Int32
  let stop: @convention(c) (Parser, UInt8) -> Int32
  let errorCode: @convention(c) (Parser) -> Int32
  let errorText: @convention(c) (Int32) -> UnsafePointer<CChar>

  static let shared: Result<ExpatLibrary, any Error> = Result(catching: ExpatLibrary.init)

  private init() throws {
    let library = try WorkbookLibrary("expat", versions: [1], package: "libexpat1")
    create = try library.function("XML_ParserCreate")
    free = try library.function("XML_ParserFree")
    setOwner = try library.function("XML_SetUserData")
    setElementHandlers = try library.function("XML_SetElementHandler")
    setTextHandler = try library.function("XML_SetCharacterDataHandler")
    setDoctypeHandler = try library.function("XML_SetStartDoctypeDeclHandler")
    parse = try library.function("XML_Parse")
    stop = try library.function("XML_StopParser")
    errorCode = try library.function("XML_GetErrorCode")
    errorText = try library.function("XML_ErrorString")
  }
}
