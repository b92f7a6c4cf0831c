import StetDrafts
import StetEngine
import StetValues

/// The parameters of one script. Their values are kept as they were typed, and read where they are used.
final class Parameters {
  /// Those of the script that sourced this one.
  let outer: Parameters?
  private let given: [String: [UInt8]]
  private var unclaimed: Set<String>
  private var declared: [String: [UInt8]] = [:]
  /// The same for SQL.
  private(set) var bound: [String: Parameter] = [:]

  init(given: [String: [UInt8]] = [:], within outer: Parameters? = nil) {
    (self.given, self.outer, unclaimed) = (given, outer, Set(given.keys))
  }

  private var chain: some Sequence<Parameters> { sequence(first: self, next: \.outer) }

  /// The names that have a value here or further out.
  var knownNames: Set<String> { Set(chain.flatMap { [$0.given, $0.declared].flatMap(\.keys) }) }

  /// In lower case, or nil if SQL could not spell it after a colon.
  static func name(_ typed: some Collection<UInt8>) -> String? {
    let isWord = typed.allSatisfy {
      ($0 | 0x20) &- 97 < 26 || $0 &- 48 < 10 || $0 == UInt8(ascii: "_")
    }
    guard isWord, let first = typed.first, first &- 48 >= 10 else { return nil }
    return String(decoding: typed, as: UTF8.self).lowercased()
  }

  /// Adds `NAME=VALUE` to the values that are being given.
  static func give(_ typed: [UInt8], _ value: [UInt8], to given: inout [String: [UInt8]]) throws {
    let (name, value) = try checked(typed, value)
    guard given.updateValue(value, forKey: name) == nil else {
      throw Refusal(.repeatedField(name: name))
    }
  }

  /// A name and a value as they are kept.
  static func checked(_ typed: [UInt8], _ value: [UInt8]) throws -> (name: String, value: [UInt8]) {
    guard let name = name(typed) else {
      throw Refusal(.badName(typed.withUnsafeBufferPointer(ValueText.excerpt)))
    }
    guard value.withUnsafeBufferPointer({ $0.isValidUTF8 }) else {
      throw Refusal(.valueNotUTF8(name: name))
    }
    // What is no value as it stands can only be meant as text.
    let isText = value.withUnsafeBufferPointer {
      $0.isEmpty || HexText.digits(ofLiteral: $0).map { HexText.bytes($0) == nil } == true
    }
    return (name, isText ? Array(Spelling.quoted(value).utf8) : value)
  }

  /// A given value wins over the default, and that over an outer script's own.
  func declare(_ name: String, default fallback: [UInt8]?) throws {
    for scope in chain { scope.unclaimed.remove(name) }
    guard
      let value = chain.lazy.compactMap({ $0.given[name] }).first ?? fallback
        ?? chain.lazy.compactMap({ $0.declared[name] }).first
    else { throw Refusal(.noValue(name: name)) }
    (declared[name], bound[name]) = (value, Self.parameter(value))
  }

  /// A misspelt name would leave its parameter at the default.
  func requireAllDeclared(includingOuter: Bool) throws {
    let scopes = includingOuter ? Array(chain) : [self]
    if let name = scopes.flatMap(\.unclaimed).min() {
      throw Refusal(
        .undeclared(name: name, nearest: nearest(to: name, among: declared.keys.sorted())))
    }
  }

  /// The value, if `typed` is just `:NAME`. A script that has no parameters keeps such text as it is.
  func value(of typed: [UInt8]) throws -> [UInt8]? {
    guard typed.first == UInt8(ascii: ":"), let name = Self.name(typed.dropFirst()) else {
      return nil
    }
    if let value = declared[name] { return value }
    guard !declared.isEmpty || knownNames.contains(name) else { return nil }
    throw Refusal(.noSuchParameter(name: name))
  }

  /// The same for a KEY, of which each part may be one.
  func resolving(key: Word) throws -> Word {
    guard key.typed.contains(UInt8(ascii: ":")) else { return key }
    if let whole = try value(of: key.typed) { return Word(typed: whole) }
    var rest = Arguments(key.typed)
    var (parts, hasParameter): ([[UInt8]], Bool) = ([], false)
    repeat {
      let part = try rest.keyPart()?.typed ?? []
      let value = try value(of: part)
      hasParameter = hasParameter || value != nil
      parts.append(
        value.map { Array(Spelling.quoted(ValueReader.unquoted($0) ?? $0).utf8) } ?? part)
    } while rest.take(symbol: ",")
    return hasParameter ? Word(typed: Array(parts.joined(separator: ",".utf8))) : key
  }

  static func parameter(_ typed: [UInt8]) -> Parameter {
    if let text = ValueReader.unquoted(typed) { return Parameter(.text(text)) }
    return typed.withUnsafeBufferPointer { text in
      if text.isWord("null") { return Parameter(.null) }
      if text.isWord("true") || text.isWord("false") {
        return Parameter(.integer(text.count == 4 ? 1 : 0), as: .truth)
      }
      if let blob = HexText.digits(ofLiteral: text).flatMap(HexText.bytes) {
        return Parameter(.blob(blob))
      }
      guard Numeral(text) != nil else { return Parameter(.text(typed)) }
      // A number only if SQL would spell it the same again.
      let number = Numeral.canonical(text).flatMap {
        $0.integer != nil || (text.count <= 15 && !text.contains(UInt8(ascii: "e"))) ? $0 : nil
      }
      return Parameter(number ?? .text(typed), as: .numeral)
    }
  }
}
