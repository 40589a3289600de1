//! A secret that is an `otpauth://` address stands for the current code of an authenticator app.

use totp_rs::{Algorithm, Builder, Secret, Totp};
use url::Url;

pub(crate) struct OneTimeCode {
    /// As it was written.
    pub seed: String,
    totp: Totp,
}

impl OneTimeCode {
    /// `None` for any other secret. The error never repeats the text.
    pub fn parse(secret: &str) -> Option<Result<Self, &'static str>> {
        let address = secret.trim();
        address.get(..8).filter(|scheme| scheme.eq_ignore_ascii_case("otpauth:")).map(|_| Self::from_address(address))
    }

    /// Sites write the seed in groups, in lower case or padded, and their labels break every rule.
    fn from_address(address: &str) -> Result<Self, &'static str> {
        let url =
            Url::parse(address).ok().filter(|url| url.host_str().is_some_and(|it| it.eq_ignore_ascii_case("totp")));
        let url = url.ok_or("only otpauth://totp/ addresses are supported")?;
        let given = |name: &str| url.query_pairs().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, it)| it);
        let seed = given("secret").unwrap_or_default().into_owned();
        let secret = Secret::try_from_base32(seed.replace([' ', '-', '='], "").to_uppercase()).ok();
        let secret =
            secret.filter(|it| !it.as_bytes().is_empty()).ok_or("its `secret` is missing, or is not base32")?;
        let digits = given("digits").map_or(Some(6), |it| it.parse().ok()).filter(|digits| (6..=8).contains(digits));
        let period = given("period").map_or(Some(30), |it| it.parse().ok()).filter(|period| *period > 0);
        let algorithm = Algorithm::try_from(given("algorithm").map_or("SHA1".into(), |it| it.to_uppercase()));
        let totp = Builder::new()
            .with_secret(secret)
            .with_digits(digits.ok_or("its `digits` is not 6, 7 or 8")?)
            .with_step_duration(period.ok_or("its `period` is not a number of seconds")?)
            .with_algorithm(algorithm.map_err(|_| "its `algorithm` is not SHA1, SHA256 or SHA512")?);
        // Many sites still give seeds of 80 bits, which RFC 4226 forbids.
        Ok(Self { seed, totp: totp.build_noncompliant() })
    }

    /// The code at a time in seconds since 1970, and for how many more seconds it holds.
    pub fn at(&self, time: u64) -> (String, u64) {
        (self.totp.generate(time).to_string(), self.totp.next_step(time) - time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(query: &str, time: u64) -> Result<(String, u64), &'static str> {
        OneTimeCode::parse(&format!(" otpauth://totp/A:b:c?issuer=Other&{query}\n")).unwrap().map(|it| it.at(time))
    }

    #[test]
    fn gives_the_codes_of_rfc_6238_however_the_seed_is_written() {
        let seed = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
        assert_eq!(code(&format!("secret={seed}&digits=8"), 59), Ok(("94287082".into(), 1)));
        let loose = "Secret=gezd gnbv gy3t qojq gezd gnbv gy3t qojq==";
        assert_eq!(code(loose, 1_111_111_109), Ok(("081804".into(), 1)));
        let long = format!("secret={seed}GEZDGNBVGY3TQOJQGEZA&digits=8&algorithm=sha256");
        assert_eq!(code(&long, 59), Ok(("46119246".into(), 1)));
        for bad in ["", "secret=1!", "secret=GEZD&digits=20", "secret=GEZD&period=0", "secret=GEZD&algorithm=MD5"] {
            assert!(code(bad, 0).is_err(), "{bad}");
        }
        assert!(OneTimeCode::parse("otpauth://hotp/a?secret=GEZD").unwrap().is_err());
        assert!(OneTimeCode::parse("a password").is_none());
    }
}
