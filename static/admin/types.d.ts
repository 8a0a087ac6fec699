/** The replies of ticketsvc/web/admin/. Money is in `currency`, and null where no provider that spoke has a price. */

export type Period = "day" | "month";

export interface Standing {
  budget: number | null;
  spent: number;
}

export type Budgets = { app: string } & Record<Period, Standing>;

export interface AppDay {
  day: string;
  app: string;
  characters: number;
}

export interface ProviderSpending {
  name: string;
  /** What it charges for. */
  unit: string;
  /** For a million of them. */
  price: number | null;
  characters: number;
  units: number;
  cost: number | null;
}

export interface Spending {
  days: string[];
  spent: AppDay[];
  saved: { cache: number; readings: number };
  service: Budgets;
  apps: Budgets[];
  providers: ProviderSpending[];
  keys: { id: string; app: string; created_at: number }[];
  currency: string;
}

export interface Subjects {
  subjects: { subject: string; app: string; characters: number; cost: number | null }[];
  has_more: boolean;
  currency: string;
}

/** What there was of a subject. `apps` are all those in which it had spoken. */
export interface SubjectFound {
  sessions: number;
  readings: number;
  apps: string[];
}

export interface Reading {
  id: string;
  app: string;
  name: string | null;
  title: string | null;
  subject: string | null;
  keep: boolean;
  status: "unspoken" | "partial" | "preparing" | "ready" | "failed";
  error: string | null;
  spoken_characters: number;
  paid: number;
  cost: number | null;
  plays: number;
  finishes: number;
  expires_at: number | null;
}

export interface Readings {
  readings: Reading[];
  next: string | null;
  currency: string;
}

export interface Pronunciation {
  text: string;
  say: string;
  language?: string | null;
}

export interface Pronunciations {
  app: string;
  /** The first of those that were found. */
  entries: Pronunciation[];
  found: number;
}

export interface Lanes {
  name: string;
  busy: number;
  open: number;
  limit: number;
}

export interface Provider {
  name: string;
  /** Why it is taken to be down. */
  outage: string | null;
  /** The provider that is speaking in its place. */
  stand_in: string | null;
  lanes: Lanes[];
}

export interface Live {
  sessions: number;
  listeners: number;
  queue: number;
  subjects: { app: string; subject: string | null; sessions: number }[];
  subject_count: number;
  providers: Provider[];
  faults: { at: number; provider: string; lanes: string; detail: string; code: string | null }[];
}
