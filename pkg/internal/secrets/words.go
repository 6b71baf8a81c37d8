package secrets

// commonWords are no secret when one of them, in any letter case, is the whole value.
var commonWords = []string{
	// Names for a secret.
	"pass", "pwd", "password", "passwd", "passphrase", "secret", "token", "apikey", "key", "mysecret",
	"mypassword", "mypass",
	// Defaults that protect nothing.
	"admin", "root", "user", "guest", "test", "foo", "bar", "baz", "postgres", "mysql", "redis", "default",
	// What is said about a secret.
	"required", "optional", "missing", "invalid", "incorrect", "unknown", "undefined", "hidden", "masked",
	"secure", "enabled", "disabled", "unchanged", "prompt", "inherit",
	// Types.
	"string", "boolean", "number", "object", "base64", "base32", "bytes32", "uint16", "uint32", "uint64",
	"float32", "float64", "uint8array",
	// Algorithms.
	"argon2", "argon2id", "bcrypt", "scrypt", "pbkdf2", "sha256", "sha512", "sha-256", "aes256", "aes-256",
	"oauth2", "ed25519",
}

// formatWords make up the name of a format. They are listed without their digits,
// so "sha" stands for SHA256 too.
var formatWords = []string{
	// Ciphers and signatures.
	"aes", "gcm", "cbc", "ctr", "ccm", "siv", "xts", "des", "rsa", "oaep", "pss", "ecdsa", "ecdh", "ed",
	"curve", "hs", "rs", "es", "ps", "chacha", "xchacha", "poly",
	// Hashes and key derivation.
	"hmac", "sha", "md", "pbkdf", "hkdf", "argon", "id", "bcrypt", "scrypt",
	// Standards and encodings.
	"pkcs", "kms", "pem", "jwt", "oauth", "uuid", "uuidv", "base", "url", "hex", "utf", "le", "be", "iso", "latin",
	// Sizes and types.
	"bit", "bits", "byte", "bytes", "char", "chars", "character", "characters", "digit", "varchar", "nvarchar",
	"string",
	// How a value was made.
	"random", "encoded", "encrypted", "hashed", "signed", "salted", "derived",
}

// messageWords show that several words are a message about a password, and not a passphrase.
var messageWords = []string{
	// The small words of any sentence.
	"the", "and", "for", "not", "must", "should", "can", "cannot", "was", "are", "has", "have", "too", "this",
	"that", "with", "from", "your", "you", "will", "does", "when", "least", "only", "than",
	// What a form asks for.
	"enter", "type", "set", "use", "see", "ask", "leave", "please", "match",
	// What is said about a password.
	"new", "old", "same", "wrong", "bad", "empty", "blank", "short", "long", "weak", "strong", "required",
	"optional", "invalid", "incorrect", "missing", "stored", "hashed", "encrypted", "failed",
	// What is named along with it.
	"characters", "chars", "letters", "digits", "length", "field", "value", "string", "user", "account",
	"login",
}

// masks are what people put in place of a token's random part.
var masks = []string{"xxxxxx", "XXXXXX", "EXAMPLE", "REDACTED", "00000000000000000000"}

// templateMarks show that a value is filled in later, or was left out.
var templateMarks = []string{"${", "$(", "{{", "#{", "***", "...", "…", "•••"}

// patternMarks show that a value is a regular expression or an alphabet, which says what a secret may be.
var patternMarks = []string{"(?", "a-z", "A-Z", "0-9", `\d`, `\w`, "abcdefgh", "ABCDEFGH", "0123456789"}

// placeholderWords mark a placeholder anywhere in a value, in any letter case.
var placeholderWords = []string{
	"example", "placeholder", "changeme", "change-me", "change_me", "changeit", "redacted", "replace",
}

// shortPlaceholderWords can turn up in a random value by chance, so they count only in others.
var shortPlaceholderWords = []string{"your", "dummy", "fake", "sample", "xxx", "%s", "%v", "%q"}

// locationPrefixes start a reference to a secret, its digest or its encrypted form.
var locationPrefixes = []string{
	"./", "../", "~/", "arn:", "urn:", "env:", "file:", "vault:", "sha256:", "sha512:", "ENC[",
}
