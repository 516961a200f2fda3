import { describe, expect, it } from 'vitest';
import { isolatedServices, servicesWanted } from '../support/services';
import { queryPostgres, withRabbitmq, withRedis } from '../support/services-servers';

describe.skipIf(!servicesWanted())('isolated services', () => {
  it("show a test nothing of another's, whether that one is running or over", async () => {
    const [used, beside] = await Promise.all([isolatedServices(), isolatedServices()]);
    await queryPostgres(used.DATABASE_URL, 'create table mark (id integer)');
    await withRedis(used.REDIS_URL, (redis) => redis.set('mark', '1'));
    await withRabbitmq(used.AMQP_URL, (connection) => connection.queueDeclare('mark'));

    async function expectClean({ DATABASE_URL, REDIS_URL, AMQP_URL, dispose }: typeof used) {
      expect(await queryPostgres(DATABASE_URL, "select to_regclass('mark') as mark")).toEqual([{ mark: null }]);
      expect(await withRedis(REDIS_URL, (redis) => redis.dbsize())).toBe(0);
      const lookup = withRabbitmq(AMQP_URL, (connection) => connection.queueDeclare({ queue: 'mark', passive: true }));
      await expect(lookup).rejects.toMatchObject({ code: 'NOT_FOUND' });
      await dispose();
    }
    await expectClean(beside);
    await used.dispose();
    await expectClean(await isolatedServices());
  });
});
