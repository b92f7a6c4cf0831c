import StetValues

/// Finds the table that an application's name for a kind of record stands for, by the usual conventions.
///
///     User, user, App\Models\User     users, user
///     Admin::User                     admin_users, or else users
///     BlogPost, blog_post             blog_posts, "BlogPost"
struct TableNames {
  /// By their letters and digits, without the schema's.
  private var tables: [String: [String]] = [:]
  /// The same by the last of several words, since Django puts the app's name in front.
  private var tablesByLastWord: [String: [String]] = [:]

  private static let pluralEndings: [(singular: String, plural: String)] = [
    ("", "s"), ("", "es"), ("y", "ies"), ("person", "people"), ("child", "children"),
    ("man", "men"), ("is", "es"), ("um", "a"), ("on", "a"), ("fe", "ves"), ("f", "ves"),
    ("ex", "ices"), ("ix", "ices"), ("z", "zzes"),
  ]

  init(_ names: [String]) {
    for name in names {
      let words = Self.words(in: String(name.split(separator: ".").last ?? ""))
      tables[words.joined(), default: []].append(name)
      if words.count > 1, let last = words.last { tablesByLastWord[last, default: []].append(name) }
    }
  }

  /// In lower case, whether underscores or capitals part them.
  static func words(in name: String) -> [String] {
    var words: [String] = [""]
    var previous: Character = "_"
    for character in name {
      let isPart = character.isLetter || character.isNumber
      if !isPart || (character.isUppercase && previous.isLowercase) { words.append("") }
      if isPart { words[words.count - 1] += character.lowercased() }
      previous = character
    }
    return words.filter { !$0.isEmpty }
  }

  /// `user` is the table that holds the name. Of several in different schemas, those in its own win.
  func tables(forClass name: String, usedIn user: String) -> [String] {
    let parts = name.split { ":\\./".contains($0) }.map { Self.words(in: String($0)).joined() }
    return tables(forEndOf: parts, usedIn: user)
  }

  /// The same for the words of a column's name before its `id`, as `created by user`.
  func tables(forWords words: [String], usedIn user: String) -> [String] {
    let found = tables(forEndOf: words, usedIn: user)
    guard found.isEmpty, let last = words.last else { return found }
    return nearest(Self.spellings(of: last).flatMap { tablesByLastWord[$0] ?? [] }, to: user)
  }

  /// The longest run of last parts that names any table.
  private func tables(forEndOf parts: [String], usedIn user: String) -> [String] {
    for start in parts.indices.suffix(8) {
      let found = Self.spellings(of: parts[start...].joined()).flatMap { tables[$0] ?? [] }
      if !found.isEmpty { return nearest(found, to: user) }
    }
    return []
  }

  private func nearest(_ names: [String], to user: String) -> [String] {
    let schema = { (name: String) in name.split(separator: ".").dropLast() }
    let neighbours = names.filter { schema($0) == schema(user) }
    return neighbours.isEmpty ? names : neighbours
  }

  private static func spellings(of singular: String) -> [String] {
    guard !singular.isEmpty else { return [] }
    return [singular]
      + pluralEndings.filter { singular.hasSuffix($0.singular) }.map {
        singular.dropLast($0.singular.count) + $0.plural
      }
  }
}
