//! Connections that each send their next request as soon as they have a reply.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    thread,
    time::{Duration, Instant},
};

pub const CONNECTIONS: usize = 64;

#[derive(Default)]
pub struct Latencies(Vec<Duration>);

impl Latencies {
    pub fn percentile_ms(&mut self, percent: usize) -> f64 {
        self.0.sort();
        1e3 * self.0[(self.0.len() - 1) * percent / 100].as_secs_f64()
    }
}

/// The seconds that all the requests took, and their replies.
pub fn run(
    address: &str,
    path: &str,
    bodies: &[String],
    seen: &mut Latencies,
) -> (f64, Vec<Vec<u8>>) {
    let converse = |first: usize| {
        let mut connection = BufReader::new(TcpStream::connect(address).unwrap());
        let own = bodies.iter().enumerate().skip(first).step_by(CONNECTIONS);
        let timed = own.map(|(place, body)| {
            let sent = Instant::now();
            (place, post(&mut connection, path, body), sent.elapsed())
        });
        timed.collect::<Vec<_>>()
    };
    let start = Instant::now();
    let mut replies: Vec<_> = thread::scope(|scope| {
        let all: Vec<_> = (0..CONNECTIONS.min(bodies.len()))
            .map(|it| scope.spawn(move || converse(it)))
            .collect();
        all.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let seconds = start.elapsed().as_secs_f64();
    replies.sort();
    seen.0.extend(replies.iter().map(|(.., latency)| latency));
    (seconds, replies.into_iter().map(|(_, reply, _)| reply).collect())
}

fn post(connection: &mut BufReader<TcpStream>, path: &str, body: &str) -> Vec<u8> {
    let head = format!("POST {path} HTTP/1.1\r\nhost: bench\r\ncontent-type: application/json");
    let request = format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    connection.get_mut().write_all(request.as_bytes()).unwrap();

    let head = read_head(connection);
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
    let mut reply = vec![0; length.unwrap().parse().unwrap()];
    connection.read_exact(&mut reply).unwrap();
    assert_eq!(head[0], "HTTP/1.1 200 OK", "{}", String::from_utf8_lossy(&reply));
    reply
}

pub fn read_head(connection: &mut impl BufRead) -> Vec<String> {
    connection.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect()
}
