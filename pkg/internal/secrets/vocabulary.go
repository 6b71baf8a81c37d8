package secrets

// The kinds of secret that only their context gives away.
const (
	kindPassword      = "password"
	kindURLPassword   = "url-password"
	kindSecret        = "secret"
	kindAPIKey        = "api-key"
	kindToken         = "token"
	kindAuthorization = "authorization"
	// kindLogin is a user and a password together, in base64.
	kindLogin = "login"

	// noSecret is the kind for a name that does not call for a secret.
	noSecret = ""
	// kindOfRecord is for a field such as "value", which holds what another field of its record names.
	kindOfRecord = "record"
)

// vocabulary has the words that name a secret, in lower case and with commas between them. A blank in one
// stands for any separator or for none. The first that fits counts.
var vocabulary = []struct {
	kind, words string
	// isAmbiguous says that the words have other meanings too, so that their place in a name matters.
	isAmbiguous bool
}{
	{kind: kindPassword, words: "pass word,passwd,pass phrase,passcode,requirepass,masterauth," +
		"convert to secure string," +
		"passwort,kennwort,wachtwoord,wagwoord,lösenord,passord,adgangskode,kodeord,lykilorð,salasana,parool," +
		"mot de passe,contraseña,contrasena,contrasenya,contrasinal,senha,palavra passe,pasahitz,cyfrinair," +
		"hasło,haslo,heslo,geslo,lozinka,jelszó,parola,parolă,slaptažodis,fjalëkalim,şifre,sifre,pasvorto," +
		"kata sandi,kata laluan,mật khẩu,nenosiri,пароль,паролем,пароля,парола,лозинка,құпия сөз,нууц үг," +
		"κωδικός πρόσβασης,κωδικός,συνθηματικό,գաղտնաբառ,პაროლი,סיסמה,סיסמא,كلمة المرور,كلمة السر,رمز عبور," +
		"گذرواژه,پاس ورڈ,पासवर्ड,পাসওয়ার্ড,கடவுச்சொல்,పాస్\u200cవర్డ్,รหัสผ่าน," +
		"密码,密碼,口令,パスワード,暗証番号,비밀 번호,비번,패스워드,암호"},
	{kind: kindPassword, words: "pass,pwd,pw,psk,mdp,clave,identified,credential,creds", isAmbiguous: true},
	{kind: kindSecret, words: "secret access key,secret key base,secret key,secret,encryption key,master key"},
	{kind: kindAPIKey, words: "api key,access key,auth key,app key,account key"},
	{kind: noSecret, words: "page token,next token,continuation token,sync token,key token"},
	{kind: kindToken, words: "token,private key,signing key,密钥,秘钥,密鑰,金鑰,令牌,トークン,토큰,токен"},
	{kind: kindToken, words: "key,sess,sid,jwt,remember", isAmbiguous: true},
	{kind: kindAuthorization, words: "authorization"},
	{kind: kindLogin, words: "auth,login", isAmbiguous: true},
	{kind: kindOfRecord, words: "value,default"},
}

// derivedNames name what is known about a secret and is none, as in password_hash and "the password's salt".
var derivedNames = []string{"hash", "hashed", "digest", "salt", "nonce", "checksum", "fingerprint", "id", "version"}

// otherKeys are the words before _KEY in a variable that holds no credential.
var otherKeys = []string{
	"PUBLIC", "PUB", "PUBLISHABLE", "SITE", "ANON", "GPG", "PGP", "HOST", "CACHE", "IDEMPOTENCY", "PRIMARY",
	"FOREIGN", "PARTITION", "SORT", "OBJECT", "S3", "STORAGE", "ROUTING", "PROJECT", "ISSUE", "KMS",
}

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
