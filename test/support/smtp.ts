import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { createInterface } from 'node:readline';

export interface ReceivedMail {
  from: string;
  to: string;
  text: string;
}

/** An SMTP server on a free loopback port. It wants this login, repeats a wrong one, and delivers nothing. */
export async function listenForMail(username: string, password: string) {
  const mails: ReceivedMail[] = [];
  const server = createServer((socket) => {
    const say = (line: string) => void socket.write(`${line}\r\n`);
    let mail = { from: '', to: '', text: '' };
    let stage: 'anonymous' | 'in' | 'data' = 'anonymous';
    const logIn = (encoded: string) => {
      const [, user, secret] = Buffer.from(encoded, 'base64').toString().split('\0');
      if (user !== username || secret !== password) return say(`535 No account ${user} with ${secret}`);
      stage = 'in';
      say('235 Welcome');
    };
    say('220 loopback');
    createInterface({ input: socket, crlfDelay: Infinity })
      .on('error', () => {})
      .on('line', (line) => {
        const address = /<(.*)>/.exec(line)?.[1] ?? '';
        if (stage === 'data' && line !== '.') mail.text += `${line}\n`;
        else if (stage === 'data') {
          mails.push(mail);
          stage = 'in';
          say('250 Queued');
        } else if (line.startsWith('EHLO')) say('250-loopback\r\n250 AUTH PLAIN');
        else if (line.startsWith('AUTH PLAIN ')) logIn(line.slice('AUTH PLAIN '.length));
        else if (line === 'QUIT') socket.end('221 Bye\r\n');
        else if (line === 'RSET') say('250 OK');
        else if (stage === 'anonymous') say('530 Authentication required');
        else if (line === 'DATA') {
          stage = 'data';
          say('354 Go on');
        } else {
          mail = line.startsWith('MAIL') ? { from: address, to: '', text: '' } : { ...mail, to: address };
          say('250 OK');
        }
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve));
  return { port: (server.address() as AddressInfo).port, mails, close };
}
