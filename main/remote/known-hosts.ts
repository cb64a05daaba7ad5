import { createHash, createHmac, randomBytes } from 'node:crypto';
import { glob } from 'ssh-config';

export interface KnownKey {
  marker?: string;
  type: string;
  key: Buffer;
  /** Counted from 1. */
  line: number;
}

function hashName(name: string, salt: Buffer): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

function matches(hosts: string, name: string): boolean {
  if (!hosts.startsWith('|1|')) return glob(hosts.toLowerCase().split(','), name);
  return hashName(name, Buffer.from(hosts.split('|')[2], 'base64')) === hosts;
}

/** The entries of a known_hosts file that apply to `name`, which is `host` or `[host]:port`. */
export function knownKeys(text: string, name: string): KnownKey[] {
  return text.split('\n').flatMap((line, index) => {
    const words = line.trim().split(/\s+/);
    const marker = words[0].startsWith('@') ? words.shift() : undefined;
    const [hosts, type, key] = words;
    if (words.length < 3 || hosts.startsWith('#') || !matches(hosts, name)) return [];
    return [{ marker, type, key: Buffer.from(key, 'base64'), line: index + 1 }];
  });
}

export type Verdict<Entry> = { trust: 'known' | 'unknown' } | { trust: 'changed' | 'revoked'; entry: Entry };

export function judgeKey<Entry extends KnownKey>(entries: Entry[], key: Buffer): Verdict<Entry> {
  const revoked = entries.find((entry) => entry.marker === '@revoked' && entry.key.equals(key));
  if (revoked) return { trust: 'revoked', entry: revoked };
  const plain = entries.filter((entry) => entry.marker === undefined);
  if (plain.some((entry) => entry.key.equals(key))) return { trust: 'known' };
  return plain.length > 0 ? { trust: 'changed', entry: plain[0] } : { trust: 'unknown' };
}

export function keyType(key: Buffer): string {
  return key.toString('latin1', 4, 4 + key.readUInt32BE(0));
}

export function fingerprint(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

export function knownHostsLine(name: string, key: Buffer, hashed: boolean): string {
  return `${hashed ? hashName(name, randomBytes(20)) : name} ${keyType(key)} ${key.toString('base64')}\n`;
}
