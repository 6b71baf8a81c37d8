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
