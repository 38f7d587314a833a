import { afterAll } from 'vitest';
import { closeOpenAgents } from './agent.js';

// Test files share a worker, so a server that one leaves open would run on through the next.
afterAll(closeOpenAgents);
