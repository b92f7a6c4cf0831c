import StetDrafts
import StetValues

/// What can be wrong with a named database, or with the file that lists them.
enum NameProblem: Cause {
  case noPlace
  case noSuchName(name: String, file: String, known: [String], isFile: Bool)
  case onLine(file: String, number: Int, LineFault)
  case inTranscript
  case unconfirmed(name: String, isDraftKept: Bool)

  /// None of these repeats a line or a value, which may hold a password.
  enum LineFault {
    case unreadable
    case badName
    case repeatedName(String)
    case outsideSection(key: String)
    case noSuchKey(String, known: [String])
    case repeatedKey(String)
    case noValue(key: String)
    case notTrueOrFalse(key: String)
    case noDatabase(name: String)
  }

  var description: String {
    switch self {
    case .noPlace: "there is no place for named databases; set HOME or STET_DATABASES"
    case .noSuchName(let name, let file, let known, let isFile):
      "there is no [\(name)] in \(file); "
        + (isFile
          ? "to open the file of that name, write ./@\(name)"
          : nearest(to: name, among: known).map { "did you mean @\($0)?" }
            ?? "add that line, and under it database = PATH or URI")
    case .onLine(let file, let number, let fault):
      "\(file) line \(number): \(Self.words(for: fault))"
    case .inTranscript:
      "a transcript reads only the files beside it, and no named database or server; give a path"
    case .unconfirmed(let name, let isDraftKept):
      "not saved: that was not \(name); "
        + (isDraftKept ? "done asks again, and cancel drops the changes" : "repeat the command")
    }
  }

  private static func words(for fault: LineFault) -> String {
    switch fault {
    case .unreadable: "this is neither [NAME] nor KEY = VALUE; correct it, or start it with #"
    case .badName: "a name has only letters, digits, dots, hyphens and underscores; choose another"
    case .repeatedName(let name): "[\(name)] is there twice; keep one"
    case .outsideSection(let key): "\(key) belongs to no name; put a line such as [prod] above it"
    case .noSuchKey("password", _): "stet keeps no password; put it in ~/.pgpass"
    case .noSuchKey(let key, let known):
      "there is no key \(key); "
        + (nearest(to: key, among: known).map { "did you mean \($0)?" }
          ?? "the keys are \(known.commaSeparated)")
    case .repeatedKey(let key): "\(key) is given twice; keep one"
    case .noValue(let key): "\(key) has no value; give one, or remove the line"
    case .notTrueOrFalse(let key): "\(key) is neither true nor false; write one of those"
    case .noDatabase(let name): "[\(name)] has no database; add database = PATH or URI"
    }
  }
}

extension Refusal {
  init(_ problem: NameProblem) {
    self.init(cause: problem)
  }
}
