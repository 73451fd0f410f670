//! A device renews its key at a running key server, by the requests in `docs/devices.md`.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
};

use base64ct::{Base64UrlUnpadded as Base64, Encoding};
use byname::embedded::Bundle;
use byname_lab::{Core, probe::Probe, sensor::Site};
use serde_json::{Value, json};

use crate::request;

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(site: &Site) -> Self {
        let rule = "[[renew]]\nids = { prefix = \"sensor-\" }\n";
        fs::write(site.path().join("server.toml"), rule).unwrap();
        let serve =
            "exec byname serve -m authority.key --config server.toml --init --listen 127.0.0.1:0";
        let mut process =
            site.script(serve).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let rest = log.find_map(|line| Some(line.split_once("http://")?.1.to_owned())).unwrap();
        Self { process, address: rest.split(['"', '/', ' ']).next().unwrap().into() }
    }

    fn post(&self, path: &str, body: &str) -> Value {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), String::new());
        let head = format!("POST {path} HTTP/1.0\r\nContent-Type: application/json\r\n");
        write!(stream, "{head}Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.contains(" 200 OK"), "{reply}");
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn a_renewed_bundle_is_what_the_host_would_export() {
    let schemes = ["bf-bls12381", "vbnn-ristretto255"];
    let (site, probe) = (Site::new(schemes), Probe::of_library(Core::M4, &schemes));
    let server = Server::start(&site);
    check_renewal(&site, &probe, &server, 0);
    site.shell(
        "byname revoke sensor-17 --reissue
         rm sensor.key* next.key*
         byname extract -m authority.key sensor-17 -o sensor.key",
    );
    check_renewal(&site, &probe, &server, 1);
}

fn check_renewal(site: &Site, probe: &Probe, server: &Server, generation: u16) {
    let export = |key: &str| {
        site.shell(&format!("byname export --format raw -k {key} --to gateway -o {key}.bin"));
        fs::read(site.path().join(format!("{key}.bin"))).unwrap()
    };
    let flash = export("sensor.key");
    let bundle = Bundle::load(&flash).unwrap();
    let own = bundle.key().unwrap().identity();
    assert_eq!(own.generation(), generation);

    let decode = |text: &Value| Base64::decode_vec(text.as_str().unwrap()).unwrap();
    let nonce = &server.post("/v1/nonces", "")["nonce"];
    let renew =
        |wrapped: &[u8]| probe.run(request("renew", 1, &flash, "", [&decode(nonce), wrapped]));
    let started = renew(b"");
    let [signature, transport_key] =
        [1, 2].map(|step| Base64::encode_string(started[step].succeeded()));
    let asking = json!({
        "credential": { "renewal": { "signer": own.as_str(), "nonce": nonce, "signature": signature } },
        "fingerprint": bundle.public_params().fingerprint().to_string(),
        "transport_key": transport_key,
    });
    let wrapped = decode(&server.post("/v1/keys", &asking.to_string())["wrapped_key"]);

    let next = own.epoch().unwrap().next().unwrap();
    site.shell(&format!("byname extract -m authority.key sensor-17 --epoch {next} -o next.key"));
    assert_eq!(renew(&wrapped)[3].succeeded(), export("next.key"));
}
